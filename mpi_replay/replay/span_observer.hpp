#pragma once

#include <optional>
#include <vector>

#include "models/observer.hpp"
#include "mpi_replay/replay/outcome.hpp"
#include "sim/engine/engine.hpp"

namespace fabrisim {

/// Keeps the calls of the job's first ranks, for a timeline such as Perfetto's. Calls of one function with no computing
/// between them make one span, and a call that takes no time makes none.
class SpanObserver final : public Observer {
 public:
  SpanObserver(const Engine& engine, std::uint32_t traced_ranks) : engine_(engine), spans_(traced_ranks) {}

  void on_call(RankId rank, std::uint32_t function) override { turn_to(rank, static_cast<CallId>(function)); }
  void on_compute(RankId rank, Time /*end*/) override { turn_to(rank, std::nullopt); }
  void on_rank_end(RankId rank) override { turn_to(rank, std::nullopt); }

  /// Empty for a rank that is not traced.
  [[nodiscard]] std::vector<Span> spans_of(RankId rank) const {
    return rank < spans_.size() ? spans_[rank] : std::vector<Span>();
  }

 private:
  void turn_to(RankId rank, std::optional<CallId> call);

  const Engine& engine_;
  std::vector<std::vector<Span>> spans_;  // by rank
};

}  // namespace fabrisim
