#pragma once

#include <vector>

#include "models/topology/ids.hpp"
#include "sim/pinned.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

struct Arrival;
struct Packet;

/// Sees what happens in a run and changes none of it, like a sink for ns-3's trace sources. An observer overrides the
/// hooks that it needs; models/observers has those that keep a timeline, the links' queues and one message's way.
///
/// Each partition of a run has observers of its own, which hear only of its units. A hook is called from the event in
/// which the thing happens, so its time is the engine's `now()`. Calls are in the order of time for one unit, but not
/// across units. A link is named by the port that sends on it.
class Observer : public Pinned {
 public:
  // Links, in the packet model.

  /// So many bytes begin to wait for a link: a packet at a switch, or the rest of a message at a NIC.
  virtual void on_enqueue(PortId /*link*/, Bytes /*bytes*/) {}
  /// A packet of so many bytes stops waiting, and is about to be transmitted.
  virtual void on_dequeue(PortId /*link*/, Bytes /*bytes*/) {}
  /// The link is idle although something waits for it, for want of credits. That lasts until its next transmission.
  virtual void on_stall(PortId /*link*/) {}
  /// The link sends a packet from now until `end`. The header is the one that the far end will get.
  virtual void on_transmit(PortId /*link*/, const Packet& /*packet*/, Time /*end*/) {}
  /// A switch is about to transmit a packet that came in by `input`, and was ready to leave at `ready`.
  virtual void on_forward(PortId /*input*/, const Packet& /*packet*/, Time /*ready*/) {}

  // Links, in the models that move a message whole.

  /// A message's route takes this link, with so many bytes on the wire.
  virtual void on_whole_message(PortId /*link*/, Bytes /*bytes*/) {}

  // The cores of the main job.

  /// A rank's program will compute from now until `end`, unless library work interrupts it.
  virtual void on_compute(RankId /*rank*/, Time /*end*/) {}
  /// A rank's core has done library work from `start` until now.
  virtual void on_library_work(RankId /*rank*/, Time /*start*/) {}
  /// That work interrupted the program's computing, which therefore ends at `end`, later by as long as the work took.
  virtual void on_compute_delayed(RankId /*rank*/, Time /*start*/, Time /*end*/) {}

  // The ranks of the main job.

  /// A rank calls its library, or waits for it. `function` is an index into the workload's `call_names`.
  virtual void on_call(RankId /*rank*/, std::uint32_t /*function*/) {}
  /// A rank has been through all its operations.
  virtual void on_rank_end(RankId /*rank*/) {}
  /// The last byte of a message with data has reached its rank's node, whether or not a receive waits for it.
  virtual void on_message(const Arrival& /*arrival*/) {}
};

/// The observers of one partition. With none, which is usual, a notification costs one comparison.
class Observers {
 public:
  /// Add each before the run starts. It must outlive the run.
  void add(Observer& observer) { all_.push_back(&observer); }

  /// For a caller that has to work something out only to report it.
  [[nodiscard]] bool any() const { return !all_.empty(); }

  /// Calls a hook of every observer, as in `notify<&Observer::on_stall>(port)`.
  template <auto Hook, class... Arguments>
  [[gnu::always_inline]] void notify(const Arguments&... arguments) const {
    if (!any()) [[likely]]
      return;
    for (Observer* const observer : all_) (observer->*Hook)(arguments...);
  }

 private:
  std::vector<Observer*> all_;
};

}  // namespace fabrisim
