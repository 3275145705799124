#include "mpi_replay/replay/span_observer.hpp"

namespace fabrisim {

// A span stays open, with an end before its start, until the rank turns to something else.
void SpanObserver::turn_to(RankId rank, std::optional<CallId> call) {
  if (rank >= spans_.size()) return;
  std::vector<Span>& spans = spans_[rank];
  const Time now = engine_.now();
  if (!spans.empty() && spans.back().end < spans.back().start) {
    if (spans.back().call == call) return;
    spans.back().end = now;
    if (spans.back().start == now) spans.pop_back();
  }
  if (call && spans.size() < span_limit / spans_.size()) spans.push_back({now, Time(-1), *call});
}

}  // namespace fabrisim
