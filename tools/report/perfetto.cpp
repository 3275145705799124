#include "tools/report/perfetto.hpp"

#include <fmt/format.h>

#include <set>

#include "models/observers/timeline_series.hpp"
#include "sim/containers/hash_map.hpp"
#include "tools/report/json.hpp"

namespace fabrisim {
namespace {

double in_microseconds(Time time) { return time.real() / 1e6; }

class TraceEvents {
 public:
  TraceEvents(const Result& result, std::uint32_t traced_ranks)
      : result_(result),
        info_(result.scenario().workload->info()),
        traced_(std::span(result.ranks).first(traced_ranks)) {}

  std::string write() {
    name("process_name", fabric, 0, "fabric");
    add_critical_path();
    for (const auto& rank : traced_) {
      for (const Span& span : rank.spans) {
        if (span.kind == OpKind::send && span.message != 0) sends_[span.message] = &span;
      }
    }
    std::set<NodeId> named;
    for (RankId rank = 0; rank < traced_.size(); ++rank) {
      const NodeId node = result_.placement()[rank].node;
      if (named.insert(node).second)
        name("process_name", process_of(rank), 0, result_.machine().topology->node_name(node));
      name("thread_name", process_of(rank), rank + 1, fmt::format("rank {}", rank));
      for (const Span& span : traced_[rank].spans) add_span(rank, span);
    }
    add_counters();
    return text_.replace(text_.size() - 2, 2, "\n]}\n");
  }

 private:
  static constexpr std::int64_t fabric = 1;

  [[nodiscard]] std::int64_t process_of(RankId rank) const { return result_.placement()[rank].node + 2; }
  void add(const Json& event) { text_.append(dump_json(event, JsonStyle::compact)).append(",\n"); }
  void name(const char* what, std::int64_t process, std::int64_t thread, const std::string& value) {
    add({{"ph", "M"}, {"name", what}, {"pid", process}, {"tid", thread}, {"args", Json{{"name", value}}}});
  }
  [[nodiscard]] Json on_rank(const char* phase, const std::string& label, RankId rank, Time time) const {
    return {
        {"ph", phase}, {"name", label}, {"pid", process_of(rank)}, {"tid", rank + 1}, {"ts", in_microseconds(time)}};
  }

  void add_span(RankId rank, const Span& span) {
    const auto sent = span.kind == OpKind::receive ? sends_.find(span.message) : sends_.end();
    const Span* const send = sent == sends_.end() ? nullptr : sent->second;
    Json details = Json::object();
    const bool is_transfer = span.kind >= OpKind::send && span.kind <= OpKind::probe;
    if ((is_transfer || span.kind == OpKind::one_sided) && span.peer != any_source) details["peer"] = span.peer;
    if (send != nullptr || !span.bytes.zero() || span.kind == OpKind::send)
      details["bytes"] = (send != nullptr ? *send : span).bytes;
    if (is_transfer || span.kind == OpKind::collective) details["communicator"] = span.communicator;
    if (span.site != 0) details["site"] = info_.sites[span.site];
    if (critical_.contains(&span)) details["critical"] = true;
    add(json_joined(on_rank("X", info_.call_names[span.call], rank, span.start),
                    {{"dur", in_microseconds(span.end - span.start)}, {"args", details}}));
    if (send == nullptr) return;
    // An arrow's end binds to the slice around it, so it must lie inside.
    const Json arrow{{"cat", "message"}, {"id", ++arrows_}, {"bp", "e"}};
    add(json_joined(on_rank("s", "message", span.peer, send->start), arrow));
    add(json_joined(on_rank("f", "message", rank, std::max(span.start, span.end - Time(1'000))), arrow));
  }

  /// Backwards from the end, for as long as it stays among the traced ranks and their kept calls.
  void add_critical_path() {
    name("thread_name", fabric, 1, "critical path");
    const auto add_step = [&](const std::string& label, Time start, Time end) {
      if (end <= start) return;
      add({{"ph", "X"},
           {"name", label},
           {"cat", "critical path"},
           {"pid", fabric},
           {"tid", 1},
           {"ts", in_microseconds(start)},
           {"dur", in_microseconds(end - start)}});
    };
    RankId rank = result_.last.rank;
    for (Time time = result_.time; rank < traced_.size() && !time.zero();) {
      const std::vector<Span>& spans = traced_[rank].spans;
      const auto later = std::ranges::partition_point(spans, [&](const Span& span) { return span.start < time; });
      if (later == spans.end() && spans.size() == span_limit / traced_.size()) return;
      add_step(fmt::format("rank {} computes", rank), later == spans.begin() ? Time() : later[-1].end, time);
      if (later == spans.begin()) return;
      const Span& span = later[-1];
      critical_.insert(&span);
      const bool moves_on = span.after < time;
      add_step(fmt::format("{} on rank {}", info_.call_names[span.call], rank), moves_on ? span.after : span.start,
               span.end);
      std::tie(rank, time) = moves_on ? std::pair(span.after_rank, span.after) : std::pair(rank, span.start);
    }
  }

  void add_counters() {
    const Timeline& timeline = result_.timeline.value();
    const Time width = timeline.bin_width();
    for (std::size_t bin = 0; width * static_cast<std::int64_t>(bin) < result_.time; ++bin) {
      for (const auto& [label, series] :
           {std::pair("queued packets", queued_series), std::pair("stalled links", stalled_series)}) {
        add({{"ph", "C"},
             {"name", label},
             {"pid", fabric},
             {"ts", in_microseconds(width * static_cast<std::int64_t>(bin))},
             {"args", Json{{"mean", timeline.sum(series, bin) / width.real()}}}});
      }
    }
  }

  const Result& result_;
  const WorkloadInfo& info_;
  std::span<const RankTimes> traced_;
  std::string text_ = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
  std::set<const Span*> critical_;
  HashMap<const Span*> sends_;
  std::int64_t arrows_ = 0;
};

}  // namespace

std::string to_perfetto(const Result& result, std::uint32_t traced_ranks) {
  return TraceEvents(result, traced_ranks).write();
}

}  // namespace fabrisim
