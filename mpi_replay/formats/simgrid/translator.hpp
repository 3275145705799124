#pragma once

#include "mpi_replay/formats/mpi_function.hpp"
#include "mpi_replay/formats/simgrid/arguments.hpp"
#include "mpi_replay/formats/simgrid/requests.hpp"

namespace fabrisim::simgrid {

/// What an action's name stands for.
struct Action {
  enum class Kind : std::uint8_t { call, compute, sleep, ignored };
  Kind kind = Kind::call;
  MpiFunction function{};
  CallId id = 0;
};

/// Throws InputError for a name that is no action and no MPI function.
Action action_named(std::string_view name, TraceBuilder& builder);

/// Turns one rank's actions into operations.
class Translator : public Pinned {
 public:
  Translator(TraceBuilder& builder, RankId rank, std::size_t buffer_size)
      : builder_(builder), log_(builder, rank, buffer_size), requests_(log_) {}

  void translate(const Action& action, std::span<const std::string_view> words);
  void close();

 private:
  void call(const MpiFunction& function, Arguments& arguments);
  void transfer(const MpiFunction& function, Arguments& arguments);
  void complete(const MpiFunction& function, const Arguments& arguments);
  void collective(const MpiFunction& function, Arguments& arguments);
  Operation collective_of(Collective kind, Arguments& arguments);
  [[nodiscard]] std::optional<Operation> send_of(std::int64_t to, std::int64_t tag, Bytes bytes, SendMode mode) const;
  [[nodiscard]] Operation receive_of(std::int64_t from, std::int64_t tag) const;
  void add_flops(double flops);

  TraceBuilder& builder_;
  RankLog log_;
  Requests requests_;
  Bytes default_type_{1};
};

}  // namespace fabrisim::simgrid
