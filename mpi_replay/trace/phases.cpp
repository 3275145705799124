#include "mpi_replay/trace/phases.hpp"

#include <bit>
#include <boost/iterator/counting_iterator.hpp>
#include <cmath>
#include <numeric>

#include "mpi_replay/trace/main_loops.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

std::uint64_t shape_of(const Operation& operation) {
  return hash_of(operation.call, operation.site, operation.kind, operation.collective);
}

/// One rank's way through the recording.
class RankHistory {
 public:
  RankHistory(const OperationStore& store, RankId rank) : store_(store), rank_(rank), count_(store.count(rank)) {}

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] Time length() const { return count_ == 0 ? Time() : store_.time_of(rank_, count_ - 1); }
  [[nodiscard]] Time time_of(Edge edge) const {
    return edge.index < count_ ? store_.time_of(rank_, edge.index) - edge.lead : length();
  }
  [[nodiscard]] Edge start() const { return before(0); }
  /// Where this share of the rank's time has passed. A call that is under way then lies before it.
  [[nodiscard]] Edge edge_at(double share) const {
    if (share >= 1) return {count_};
    if (length().zero()) return {std::llround(share * static_cast<double>(count_))};
    const Time time(std::llround(share * length().real()));
    using Index = boost::counting_iterator<std::int64_t>;
    const std::int64_t index =
        *std::partition_point(Index(0), Index(count_), [&](std::int64_t own) { return time_of({own}) < time; });
    return {index, std::min(before(index).lead, time_of({index}) - time)};
  }
  [[nodiscard]] double share_before(Edge edge) const {
    return length().zero() ? share_of_calls(edge.index) : time_of(edge).real() / length().real();
  }
  [[nodiscard]] double share_of_calls(std::int64_t index) const {
    return static_cast<double>(index) / static_cast<double>(std::max<std::int64_t>(count_, 1));
  }

  [[nodiscard]] std::vector<MainLoop> loops() const {
    return find_main_loops([&](const auto& see) { read_symbols(see); }, count_);
  }

  /// Each iteration has the computing that usually comes before its first call. The first takes that from what lies
  /// between the `earlier` edge and the loop, and any that is lacking there comes after the last call.
  [[nodiscard]] OperationRange range_of(const MainLoop& loop, Edge earlier) const {
    std::int64_t end = loop.end;
    while (operation_at(end - 1).kind == OpKind::nothing) --end;
    const Time usual = usual_lead(loop.first, end);
    const Time lead = std::min(usual, (earlier.index == loop.first ? earlier : before(loop.first)).lead);
    return {{loop.first, lead}, {end, std::max(Time(), before(end).lead - (usual - lead))}};
  }

 private:
  [[nodiscard]] Operation operation_at(std::int64_t index) const {
    std::vector<Operation> one;
    store_.read(rank_, index, 1, one);
    return one.front();
  }
  /// Where an operation's computing starts.
  [[nodiscard]] Edge before(std::int64_t index) const {
    return {index, index < count_ ? operation_at(index).compute : Time()};
  }

  /// The computing before a loop's first call, the next time that this comes.
  [[nodiscard]] Time usual_lead(std::int64_t first, std::int64_t end) const {
    std::optional<std::uint64_t> identity;
    std::optional<Time> lead;
    store_.visit(rank_, first, std::min(end, first + 100'000), [&](const Operation& operation, std::int64_t) {
      const std::uint64_t own = hash_of(shape_of(operation), operation.peer, operation.tag);
      if (!lead && own == identity) lead = operation.compute;
      if (!identity) identity = own;
    });
    return lead.value_or(Time());
  }

  /// A row of like requests or waits is one symbol, since their number and order may vary.
  void read_symbols(const std::function<void(const LoopSymbol&)>& see) const {
    double work = 0;
    std::uint64_t last = 0;
    store_.visit(rank_, 0, count_, [&](const Operation& operation, std::int64_t index) {
      work += to_seconds(operation.compute);
      if (operation.kind == OpKind::flops) work += std::bit_cast<double>(operation.amount) / usual_flops.per_s;
      if (operation.kind == OpKind::nothing || operation.continues) return;
      const std::uint64_t shape = shape_of(operation);
      if (std::exchange(last, shape) == shape && operation.request != blocking) return;
      see({shape, hash_of(shape, operation.peer, operation.communicator), std::exchange(work, 0), index});
    });
  }

  const OperationStore& store_;
  RankId rank_;
  std::int64_t count_;
};

/// Neither a master nor an idle one.
RankHistory typical_rank(const PreparedTrace& trace) {
  std::vector<RankId> ranks(trace.info().ranks);
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, {}, [&](RankId rank) { return trace.store().count(rank); });
  return {trace.store(), ranks[ranks.size() / 2]};
}

/// Phases take turns: the even ones lie outside the loops.
std::string phase_name(std::size_t number) {
  return number == 0 ? "start-up" : fmt::format("{}loop-{}", number % 2 == 0 ? "after-" : "", (number + 1) / 2);
}

/// Where the phases start and end.
std::vector<Edge> edges_of(const std::vector<MainLoop>& loops, const RankHistory& rank) {
  std::vector<Edge> edges{rank.start()};
  for (const MainLoop& loop : loops) {
    const OperationRange range = rank.range_of(loop, edges.back());
    edges.insert(edges.end(), {range.first, range.end});
  }
  edges.push_back({rank.count()});
  return edges;
}

/// For each of the typical rank's loops, the edges of the rank's own that lies most like it; else the same span of
/// time. `usual` has the typical rank's.
std::vector<Edge> edges_like(const std::vector<MainLoop>& wanted, const std::vector<Edge>& usual,
                             const RankHistory& typical, const RankHistory& rank) {
  const std::vector<MainLoop> own = rank.loops();
  std::vector<Edge> edges{rank.start()};
  const auto at_usual = [&](std::size_t number) { return rank.edge_at(typical.share_before(usual[number])); };
  for (const MainLoop& loop : wanted) {
    const auto is_like = [&](const MainLoop& other) {
      const auto [early_start, late_start] =
          std::minmax({typical.share_of_calls(loop.first), rank.share_of_calls(other.first)});
      const auto [early_end, late_end] =
          std::minmax({typical.share_of_calls(loop.end), rank.share_of_calls(other.end)});
      return 2 * (early_end - late_start) > late_end - early_start;
    };
    const auto like = std::ranges::find_if(own, is_like);
    const OperationRange range = like != own.end() ? rank.range_of(*like, edges.back())
                                                   : OperationRange{at_usual(edges.size()), at_usual(edges.size() + 1)};
    edges.insert(edges.end(), {range.first, range.end});
  }
  edges.push_back({rank.count()});
  return edges;
}

std::vector<OperationRange> ranges_of_phase(const PreparedTrace& trace, const std::string& name) {
  std::vector<std::string> names;
  for (const Phase& phase : phases_of(trace)) names.push_back(phase.name);
  if (std::ranges::count(names, name) == 0)
    throw InputError("--region: the trace has no phase '{}'; it has {}", name, names.empty() ? "no loop" : join(names));
  std::size_t number = 0;
  while (phase_name(number) != name) ++number;
  const RankHistory typical = typical_rank(trace);
  const std::vector<MainLoop> loops = typical.loops();
  const std::vector<Edge> usual = edges_of(loops, typical);
  std::vector<OperationRange> ranges;
  for (RankId rank = 0; rank < trace.info().ranks; ++rank) {
    const std::vector<Edge> edges = edges_like(loops, usual, typical, {trace.store(), rank});
    ranges.push_back({edges[number], std::max(edges[number], edges[number + 1], std::mem_fn(&Edge::is_before))});
  }
  return ranges;
}

/// Ranks' clocks may differ in pace, as CPU clocks do, so each is cut at the same share of its own time.
std::vector<OperationRange> ranges_of_span(const PreparedTrace& trace, std::string_view from, std::string_view to) {
  const Time length = typical_rank(trace).length();
  if (length.zero()) throw InputError("--from and --to need a trace with times; name a phase with --region");
  const Time start = from.empty() ? Time() : at_place("--from", [&] { return parse_time(from); });
  const Time end = to.empty() ? length : at_place("--to", [&] { return parse_time(to); });
  if (start >= length) throw InputError("--from: the recording ends at {}", show(length));
  if (end <= start) throw InputError("--to must be later than --from");
  std::vector<OperationRange> ranges;
  for (RankId rank = 0; rank < trace.info().ranks; ++rank) {
    const RankHistory history(trace.store(), rank);
    ranges.push_back({history.edge_at(start.real() / length.real()), history.edge_at(end.real() / length.real())});
  }
  return ranges;
}

}  // namespace

std::vector<Phase> phases_of(const Workload& trace) {
  const auto* const prepared = dynamic_cast<const PreparedTrace*>(&trace);
  if (prepared == nullptr) return {};
  const RankHistory typical = typical_rank(*prepared);
  const std::vector<MainLoop> loops = typical.loops();
  const std::vector<Edge> edges = edges_of(loops, typical);
  std::vector<Phase> phases;
  for (std::size_t number = 0; !loops.empty() && number + 1 < edges.size(); ++number) {
    if (!edges[number].is_before(edges[number + 1])) continue;
    const Time start = number == 0 ? Time() : typical.time_of(edges[number]);
    phases.push_back({phase_name(number), start, typical.time_of(edges[number + 1]) - start,
                      number % 2 == 1 ? loops[number / 2].iterations : 1});
  }
  return phases;
}

bool is_phase_or_span(const std::string& region) {
  return region == "start-up" || region.starts_with("loop-") || region.starts_with("after-loop-") ||
         (region.find("..") != std::string::npos && region.find_first_of("0123456789.") == 0);
}

std::vector<OperationRange> ranges_of(const PreparedTrace& trace, const std::string& region) {
  const std::size_t dots = region.find("..");
  if (dots == std::string::npos) return ranges_of_phase(trace, region);
  return ranges_of_span(trace, region.substr(0, dots), region.substr(dots + 2));
}

}  // namespace fabrisim
