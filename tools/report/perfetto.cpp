#include "tools/report/perfetto.hpp"

#include <fmt/format.h>

#include <set>

#include "models/observers/timeline_series.hpp"
#include "tools/report/json.hpp"

namespace fabrisim {

std::string to_perfetto(const Result& result, std::uint32_t traced_ranks) {
  std::string text = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
  const auto add = [&](const Json& event) { text.append(dump_json(event, JsonStyle::compact)).append(",\n"); };
  const auto name = [&](const char* what, std::int64_t process, std::int64_t thread, const std::string& value) {
    add({{"ph", "M"}, {"name", what}, {"pid", process}, {"tid", thread}, {"args", Json{{"name", value}}}});
  };
  const auto in_microseconds = [](Time time) { return time.real() / 1e6; };

  std::set<NodeId> named;
  for (RankId rank = 0; rank < traced_ranks; ++rank) {
    const NodeId node = result.placement()[rank].node;
    if (named.insert(node).second) name("process_name", node + 2, 0, result.machine().topology->node_name(node));
    name("thread_name", node + 2, rank + 1, fmt::format("rank {}", rank));
    for (const Span& span : result.ranks[rank].spans) {
      add({{"ph", "X"},
           {"name", result.scenario().workload->info().call_names[span.call]},
           {"pid", node + 2},
           {"tid", rank + 1},
           {"ts", in_microseconds(span.start)},
           {"dur", in_microseconds(span.end - span.start)}});
    }
  }
  name("process_name", 1, 0, "fabric");
  const Timeline& timeline = result.timeline.value();
  const Time width = timeline.bin_width();
  for (std::size_t bin = 0; width * static_cast<std::int64_t>(bin) < result.time; ++bin) {
    for (const auto& [label, series] :
         {std::pair("queued packets", queued_series), std::pair("stalled links", stalled_series)}) {
      add({{"ph", "C"},
           {"name", label},
           {"pid", 1},
           {"ts", in_microseconds(width * static_cast<std::int64_t>(bin))},
           {"args", Json{{"mean", timeline.sum(series, bin) / width.real()}}}});
    }
  }
  return text.replace(text.size() - 2, 2, "\n]}\n");
}

}  // namespace fabrisim
