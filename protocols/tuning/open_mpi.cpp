#include <deque>

#include "protocols/collectives/algorithms.hpp"
#include "protocols/tuning/tuning_file.hpp"
#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"

// The dynamic rules of the component coll/tuned: counted lists of collectives, of rank counts, and of sizes. An entry
// holds up to the next, the first and the last without a bound, and algorithm 0 is the library's own choice.
namespace fabrisim::open_mpi {
namespace {

using enum Collective;
using enum Promise;

constexpr std::array by_id{allgather, allgatherv, allreduce, alltoall, alltoallv, alltoallw,      barrier,
                           bcast,     exscan,     gather,    gatherv,  reduce,    reduce_scatter, reduce_scatter_block,
                           scan,      scatter,    scatterv};
/// The neighbourhood collectives have numbers too, but `tuned` does not run them.
constexpr std::size_t ids = by_id.size() + 5;

// A rule sees neither the operator nor the datatype. Some algorithms reorder the ranks, and some cut a broadcast at
// whole elements, which differ where ranks describe the data by different datatypes. Allreduce's rings write outside
// their buffers if a datatype starts at an offset, which only a user's operator allows.
constexpr auto algorithms = std::to_array<RealAlgorithm>({
    {barrier, "linear", "1"},
    {barrier, "double-ring", "2"},
    {barrier, "recursive-doubling", "3"},
    {barrier, "dissemination", "4"},
    {barrier, "tree", "6"},
    {bcast, "linear", "1"},
    {bcast, "chain", "3"},
    {bcast, "binary", "5"},
    {bcast, "binomial", "6"},
    {bcast, "k-nomial", "7"},
    {bcast, "pipeline", "3", "", same_datatypes},
    {bcast, "split-binary", "4", "", same_datatypes},
    {bcast, "segmented-binomial", "6", "", same_datatypes},
    {bcast, "scatter-doubling", "8", "", same_datatypes},
    {bcast, "scatter-ring", "9", "", same_datatypes},
    {reduce, "linear", "1"},
    {reduce, "in-order-binary", "6"},
    {reduce, "rabenseifner", "7"},
    {reduce, "chain", "3", "", operators_commute},
    {reduce, "binary", "4", "", operators_commute},
    {reduce, "binomial", "5", "", operators_commute},
    {reduce, "pipeline", "3", "", operators_commute},
    {reduce, "segmented-binomial", "5", "", operators_commute},
    {allreduce, "linear", "1"},
    {allreduce, "nonoverlapping", "2"},
    {allreduce, "recursive-doubling", "3"},
    {allreduce, "rabenseifner", "6"},
    {allreduce, "ring", "4", "", operators_predefined},
    {allreduce, "segmented-ring", "5", "", operators_predefined},
    {scan, "linear", "1"},
    {scan, "recursive-doubling", "2"},
    {exscan, "linear", "1"},
    {exscan, "recursive-doubling", "2"},
    {gather, "sequential", "1"},
    {gather, "binomial", "2"},
    {gather, "synchronised", "3"},
    {scatter, "sequential", "1"},
    {scatter, "binomial", "2"},
    {scatter, "linear", "3"},
    {allgather, "linear", "1"},
    {allgather, "bruck", "2"},
    {allgather, "recursive-doubling", "3"},
    {allgather, "ring", "4"},
    {allgather, "neighbour-exchange", "5"},
    {allgatherv, "nonoverlapping", "1"},
    {allgatherv, "bruck", "2"},
    {allgatherv, "ring", "3"},
    {allgatherv, "neighbour-exchange", "4"},
    {alltoall, "linear", "1"},
    {alltoall, "pairwise", "2"},
    {alltoall, "bruck", "3"},
    {alltoallv, "linear", "1"},
    {alltoallv, "pairwise", "2"},
    {reduce_scatter, "nonoverlapping", "1"},
    {reduce_scatter, "butterfly", "4"},
    {reduce_scatter, "recursive-halving", "2", "", operators_commute},
    {reduce_scatter, "ring", "3", "", operators_commute},
    {reduce_scatter_block, "nonoverlapping", "1"},
    {reduce_scatter_block, "recursive-doubling", "2"},
    {reduce_scatter_block, "butterfly", "4"},
    {reduce_scatter_block, "recursive-halving", "3", "", operators_commute},
});
/// Variants that other people's files may name. The last four are for two ranks alone.
constexpr auto variants = std::to_array<RealAlgorithm>({
    {bcast, "chain", "2"},
    {reduce, "chain", "2"},
    {allreduce, "ring", "5"},
    {alltoall, "linear", "4"},
    {barrier, "recursive-doubling", "5"},
    {alltoall, "pairwise", "5"},
    {allgather, "recursive-doubling", "6"},
    {allgatherv, "recursive-doubling", "5"},
});

/// The library takes the size of the first three from arguments that some ranks may leave unset or give in other
/// units, and looks at no count in the rest.
constexpr std::array one_for_all_sizes{gather, scatter, allgatherv, alltoallv, scan, exscan};

/// For these the file's size is that of all ranks' blocks together.
bool counts_total(Collective kind) { return kind >= gather && kind != allgatherv; }

std::string entry_text(Collective kind, std::uint32_t ranks, std::map<Bytes, std::string> by_size, Bytes segment) {
  by_size.try_emplace(Bytes());
  std::string text = fmt::format("{} # ranks\n{} # sizes\n", ranks, by_size.size());
  for (const auto& [bytes, name] : by_size) {
    const bool is_in_segments = name == "pipeline" || name.starts_with("segmented");
    text += fmt::format("{} {} 0 {} # {}\n", bytes.count() * (counts_total(kind) ? ranks : 1),
                        name.empty() ? "0" : open_mpi_tuning().algorithm(kind, name).theirs,
                        is_in_segments ? segment.count() : 0, name.empty() ? "the library's own choice" : name);
  }
  return text;
}

std::string write(const Winners& winners, Bytes segment) {
  std::string text = fmt::format("{} # collectives\n", winners.size());
  for (const auto& [kind, tuned] : winners) {
    auto by_ranks = tuned;
    by_ranks.try_emplace(1);
    for (const auto& [ranks, by_size] : tuned) by_ranks.try_emplace(ranks + 1);
    text += fmt::format("{} # {}\n{} # rank counts\n", std::find(by_id.begin(), by_id.end(), kind) - by_id.begin(),
                        name_of(kind), by_ranks.size());
    for (const auto& [ranks, by_size] : by_ranks) text += entry_text(kind, ranks, by_size, segment);
  }
  return text;
}

class Numbers {
 public:
  explicit Numbers(const std::string& path) : lines_(path) {
    constexpr std::string_view mark = "rule-file-version-";
    fill("the number of collectives");
    if (!words_.front().starts_with(mark)) return;
    words_.front().erase(0, mark.size());
    version_ = next("the file's version");
  }

  /// In C's notation, as the library reads it. No size past our limit can matter.
  std::int64_t next(std::string_view what) {
    fill(what);
    char* end = nullptr;
    const std::int64_t number = std::strtoll(words_.front().c_str(), &end, 0);
    if (number < 0 || *end != '\0' || words_.front().empty()) lines_.refuse("'{:.40}' is not {}", words_.front(), what);
    words_.pop_front();
    return std::min(number, size_limit.count());
  }
  /// From version 2 on, a size's line may end with this.
  std::int64_t most_requests() { return version_ > 1 && !words_.empty() ? next("a number of requests") : 0; }
  [[nodiscard]] const LineReader& lines() const { return lines_; }

 private:
  void fill(std::string_view what) {
    while (words_.empty()) {
      if (!lines_.next()) lines_.refuse("the file ends where {} should follow", what);
      for (const std::string_view word : split(lines_.line().substr(0, lines_.line().find('#')), " \t"))
        words_.emplace_back(word);
    }
  }

  LineReader lines_;
  std::deque<std::string> words_;
  std::int64_t version_ = 1;
};

/// An algorithm with its options. Empty where the library decides itself, or where we have no such algorithm.
std::string read_choice(Numbers& numbers, std::optional<Collective> kind, Settings& settings) {
  const std::string id = std::to_string(numbers.next("an algorithm's number"));
  const std::int64_t fan_out = numbers.next("a fan-out");
  const std::int64_t segment = numbers.next("a segment size");
  const std::int64_t requests = numbers.most_requests();
  if (id == "0" || !kind) return "";
  const auto is_it = [&](const RealAlgorithm& known) { return known.kind == kind && known.theirs == id; };
  const auto* found = std::find_if(variants.begin(), variants.end(), is_it);
  const bool is_variant = found != variants.end();
  if (!is_variant) found = std::find_if(algorithms.begin(), algorithms.end(), is_it);
  if (!is_variant && found == algorithms.end()) {
    settings.warn(fmt::format("{}: algorithm {} of {} is not modelled, so the profile chooses there",
                              numbers.lines().place(), id, name_of(*kind)));
    return "";
  }
  std::string text(found->ours);
  const bool takes_segment = kind == allreduce ? is_variant : kind <= reduce;
  if (segment > 0 && takes_segment && entry_named(algorithms_for(*kind), text).accepts(Takes::segment))
    text += fmt::format(" segment {}", segment);
  const std::int64_t width = !is_variant               ? 0
                             : found->ours == "chain"  ? fan_out
                             : found->ours == "linear" ? requests
                                                       : 0;
  return width > 0 ? fmt::format("{} width {}", text, width) : text;
}

/// Each holds from its `first` up to the next one's. The library stops at the first bound that is too high.
template <class Item>
using Steps = std::vector<std::pair<std::int64_t, Item>>;

template <class Item>
void add_step(Steps<Item>& steps, std::int64_t from, Item item) {
  steps.emplace_back(steps.empty() ? from : std::max(from, steps.back().first), std::move(item));
}

template <class Item>
std::string range_of(const Steps<Item>& steps, std::size_t index, std::string_view measure, std::int64_t unit = 1) {
  std::string text = index == 0 ? "" : fmt::format(" and {} >= {}", measure, divide_up(steps[index].first, unit));
  if (index + 1 < steps.size()) text += fmt::format(" and {} < {}", measure, divide_up(steps[index + 1].first, unit));
  return text;
}

std::vector<std::string> rules_from(Collective kind, const Steps<Steps<std::string>>& by_ranks) {
  std::vector<std::string> rules;
  for (std::size_t i = 0; i < by_ranks.size(); ++i) {
    Steps<std::string> by_size = by_ranks[i].second;
    if (kind == alltoallv && by_size.size() > 1) by_size.resize(1);
    for (std::size_t j = 0; j < by_size.size(); ++j) {
      if (by_size[j].second.empty()) continue;
      // A scan's size is that of one element for each rank.
      rules.push_back(by_size[j].second + " if not non-blocking" + range_of(by_ranks, i, "ranks") +
                      (kind == scan || kind == exscan ? range_of(by_size, j, "ranks", 8)
                                                      : range_of(by_size, j, counts_total(kind) ? "total" : "bytes")));
    }
  }
  return rules;
}

RuleTexts read(const std::string& path, Settings& settings) {
  Numbers numbers(path);
  RuleTexts rules;
  for (std::int64_t collectives = numbers.next("the number of collectives"); collectives > 0; --collectives) {
    const auto id = static_cast<std::size_t>(numbers.next("a collective's number"));
    if (id >= ids) numbers.lines().refuse("there is no collective {}; the last is {}", id, ids - 1);
    const std::optional<Collective> kind = id < by_id.size() ? std::optional(by_id[id]) : std::nullopt;
    Steps<Steps<std::string>> by_ranks;
    for (std::int64_t counts = numbers.next("the number of rank counts"); counts > 0; --counts) {
      add_step(by_ranks, numbers.next("a rank count"), {});
      Steps<std::string>& by_size = by_ranks.back().second;
      for (std::int64_t sizes = numbers.next("the number of sizes"); sizes > 0; --sizes) {
        const std::int64_t size = numbers.next("a message size");
        if (by_size.empty() && size != 0)
          numbers.lines().refuse("the first size must be 0, or Open MPI runs the job without any of these rules");
        add_step(by_size, size, read_choice(numbers, kind, settings));
      }
    }
    if (kind) rules[*kind] = rules_from(*kind, by_ranks);
  }
  return rules;
}

}  // namespace
}  // namespace fabrisim::open_mpi

fabrisim::TuningFormat fabrisim::open_mpi_tuning() {
  return {"openmpi",
          "openmpi-ucx",
          open_mpi::algorithms,
          open_mpi::one_for_all_sizes,
          open_mpi::write,
          open_mpi::read,
          "OMPI_MCA_coll_tuned_dynamic_rules_filename",
          "OMPI_MCA_coll_tuned_use_dynamic_rules=1"};
}
