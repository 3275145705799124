#pragma once

#include "mpi_replay/formats/simgrid/arguments.hpp"
#include "mpi_replay/formats/simgrid/dialect.hpp"
#include "mpi_replay/formats/simgrid/requests.hpp"
#include "mpi_replay/trace/mpi_function.hpp"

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
  Translator(TraceBuilder& builder, Dialect& dialect, RankId rank, std::size_t buffer_size)
      : builder_(builder), dialect_(dialect), log_(builder, rank, buffer_size), requests_(log_) {}

  void translate(const Action& action, std::span<const std::string_view> words);
  void close();

  [[nodiscard]] bool has_finalized() const { return has_finalized_; }
  [[nodiscard]] bool has_initialized() const { return has_initialized_; }
  [[nodiscard]] std::int64_t actions() const { return actions_; }

 private:
  void call(const MpiFunction& function, Arguments& arguments);
  void transfer(const MpiFunction& function, Arguments& arguments);
  void complete(const MpiFunction& function, const Arguments& arguments);
  std::optional<Requests::Key> request_named(const Arguments& arguments, bool ends_it);
  void collective(const MpiFunction& function, Arguments& arguments);
  Operation collective_of(Collective kind, Arguments& arguments);
  [[nodiscard]] std::optional<Operation> send_of(std::int64_t to, std::int64_t tag, Bytes bytes, SendMode mode) const;
  [[nodiscard]] Operation receive_of(std::int64_t from, std::int64_t tag) const;
  void add_flops(double flops);

  TraceBuilder& builder_;
  Dialect& dialect_;
  RankLog log_;
  Requests requests_;
  /// Without tags a wait names no request, and takes the newest.
  std::vector<Requests::Key> unnamed_;
  Bytes default_type_{1};
  std::int64_t actions_ = 0;
  bool has_initialized_ = false;
  bool has_finalized_ = false;
};

}  // namespace fabrisim::simgrid
