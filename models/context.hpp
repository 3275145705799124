#pragma once

#include <utility>

#include "models/critical_path.hpp"
#include "models/machine/machine.hpp"
#include "models/observer.hpp"
#include "sim/engine/engine.hpp"
#include "sim/parallel/partition_array.hpp"

namespace fabrisim {

/// What all the models of one partition share: the machine, the engine, the observers, and the critical path that leads
/// up to the event being handled.
class Context : public Pinned {
 public:
  /// In a `detailed` run, critical paths keep their contributors, and whoever builds the models adds the observers
  /// behind a stored result.
  Context(const Machine& its_machine, Engine& its_engine, bool detailed = false)
      : machine(its_machine),
        wiring(machine.wiring()),
        engine(its_engine),
        start_(detailed ? Path::detailed() : Path()) {}

  /// Sets the context's `path()` while it lives. Whatever is started in that time was caused by this path, which ends
  /// now.
  class PathScope {
   public:
    PathScope(Context& context, const Path& path) : context_(context), before_(std::exchange(context.path_, &path)) {}
    PathScope(const PathScope&) = delete;
    PathScope(PathScope&&) = delete;
    PathScope& operator=(const PathScope&) = delete;
    PathScope& operator=(PathScope&&) = delete;
    ~PathScope() { context_.path_ = before_; }

   private:
    Context& context_;
    const Path* before_;
  };

  [[nodiscard]] const Path& path() const { return *path_; }
  [[nodiscard]] bool detailed() const { return start_.keeps_contributors(); }
  [[nodiscard]] UnitId unit_of_nic(NicId nic) const { return wiring.unit_of_node(wiring.node_of(nic)); }

  /// State for each port of this partition; none if it is not `needed`. The next two do the same by NIC and by node.
  template <class Item>
  [[nodiscard]] PartitionArray<Item> by_port(bool needed = true) const {
    return {engine, needed ? wiring.ports() : 0, [this](PortId port) { return wiring.unit_at(port); }};
  }
  template <class Item>
  [[nodiscard]] PartitionArray<Item> by_nic(std::uint32_t each = 1) const {
    return {engine, wiring.nics() * each, [=, this](std::uint32_t index) { return unit_of_nic(index / each); }};
  }
  template <class Item>
  [[nodiscard]] PartitionArray<Item> by_node() const {
    return {engine, wiring.nodes(), [this](NodeId node) { return wiring.unit_of_node(node); }};
  }

  const Machine& machine;
  const Wiring& wiring;
  Engine& engine;
  Observers observers;

 private:
  Path start_;
  const Path* path_ = &start_;
};

}  // namespace fabrisim
