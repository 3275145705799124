#include <algorithm>
#include <deque>

#include "protocols/collectives/tuning/tuning_file.hpp"
#include "sim/line_reader.hpp"
#include "sim/text.hpp"

// The dynamic rules of the component coll/tuned: counted lists of collectives, of rank counts, and of sizes.
namespace fabrisim::open_mpi {
namespace {

using enum Collective;
using enum Precondition;

constexpr std::array by_id{allgather, allgatherv, allreduce, alltoall, alltoallv, alltoallw,      barrier,
                           bcast,     exscan,     gather,    gatherv,  reduce,    reduce_scatter, reduce_scatter_block,
                           scan,      scatter,    scatterv};

constexpr auto algorithms = std::to_array<RealAlgorithm>({
    {barrier, "recursive-doubling", "3"},
    {barrier, "dissemination", "4"},
    {barrier, "tree", "6"},
    {bcast, "binomial", "6"},
    {bcast, "segmented-binomial", "6"},
    {bcast, "pipeline", "3"},
    {bcast, "k-nomial", "7"},
    {bcast, "scatter-doubling", "8", element_for_each_rank},
    {bcast, "scatter-ring", "9", element_for_each_rank},
    {reduce, "binomial", "5"},
    {reduce, "segmented-binomial", "5"},
    {reduce, "pipeline", "3"},
    {reduce, "rabenseifner", "7", element_for_each_rank},
    {allreduce, "recursive-doubling", "3"},
    {allreduce, "reduce-bcast", "2"},
    {allreduce, "ring", "4", element_for_each_rank},
    {allreduce, "segmented-ring", "5", element_for_each_rank},
    {allreduce, "rabenseifner", "6", element_for_each_rank},
    {gather, "binomial", "2"},
    {gather, "linear", "1"},
    {scatter, "binomial", "2"},
    {scatter, "linear", "1"},
    {allgather, "bruck", "2"},
    {allgather, "recursive-doubling", "3", power_of_two},
    {allgather, "ring", "4"},
    {alltoall, "pairwise", "2"},
    {alltoall, "linear", "1"},
    {alltoall, "bruck", "3"},
    {reduce_scatter, "recursive-halving", "2"},
    {reduce_scatter, "ring", "3"},
});

/// For these the file's size is that of all ranks' blocks together.
bool counts_total(Collective kind) { return kind >= gather; }
bool is_in_segments(std::string_view algorithm) {
  return algorithm == "pipeline" || algorithm.starts_with("segmented");
}

std::string write(const Winners& winners, Bytes segment) {
  std::string text = fmt::format("{} # collectives\n", winners.size());
  for (const auto& [kind, by_ranks] : winners) {
    text += fmt::format("{} # {}\n{} # rank counts\n", std::find(by_id.begin(), by_id.end(), kind) - by_id.begin(),
                        name_of(kind), by_ranks.size());
    for (const auto& [ranks, by_size] : by_ranks) {
      text += fmt::format("{} # ranks\n{} # sizes\n", ranks, by_size.size());
      for (const auto& entry : by_size) {
        const auto is_it = [&, wanted = kind](const RealAlgorithm& known) {
          return known.kind == wanted && known.ours == entry.second;
        };
        text += fmt::format("{} {} 0 {} # {}\n",
                            &entry == &*by_size.begin() ? 0 : entry.first.count() * (counts_total(kind) ? ranks : 1),
                            std::find_if(algorithms.begin(), algorithms.end(), is_it)->theirs,
                            is_in_segments(entry.second) ? segment.count() : 0, entry.second);
      }
    }
  }
  return text;
}

class Numbers {
 public:
  explicit Numbers(const std::string& path) : lines_(path) {}

  std::int64_t next(std::string_view what) {
    while (words_.empty()) {
      if (!lines_.next()) lines_.refuse("the file ends where {} should follow", what);
      for (const std::string_view word : split(lines_.line().substr(0, lines_.line().find('#')), " \t"))
        words_.emplace_back(word);
    }
    const std::int64_t number = to_integer(words_.front()).value_or(-1);
    if (number < 0 || number > size_limit.count()) lines_.refuse("'{:.40}' is not {}", words_.front(), what);
    words_.pop_front();
    return number;
  }
  [[nodiscard]] const LineReader& lines() const { return lines_; }

 private:
  LineReader lines_;
  std::deque<std::string> words_;
};

/// Empty where the library decides itself, or where we have no such algorithm.
std::string read_choice(Numbers& numbers, Collective kind, Bytes our_segment, Settings& settings) {
  const std::string id = std::to_string(numbers.next("an algorithm's number"));
  numbers.next("a fan-out");
  const Bytes segment(numbers.next("a segment size"));
  const RealAlgorithm* found = nullptr;
  for (const RealAlgorithm& known : algorithms) {
    if (known.kind == kind && known.theirs == id && (found == nullptr || !segment.zero())) found = &known;
  }
  if (found == nullptr && id != "0")
    settings.warn(fmt::format("{}: algorithm {} of {} is not modelled, so the profile chooses there",
                              numbers.lines().place(), id, name_of(kind)));
  if (found != nullptr && is_in_segments(found->ours) && segment != our_segment)
    settings.warn(
        fmt::format("{}: segments are mpi.segment long, which is {} B", numbers.lines().place(), our_segment.count()));
  return found == nullptr ? "" : std::string(found->ours);
}

struct Choice {
  std::int64_t size;
  std::string algorithm;
};

auto read_by_ranks(Numbers& numbers, Collective kind, Bytes segment, Settings& settings) {
  std::vector<std::pair<std::int64_t, std::vector<Choice>>> by_ranks;
  for (std::int64_t counts = numbers.next("the number of rank counts"); counts > 0; --counts) {
    by_ranks.emplace_back(numbers.next("a rank count"), std::vector<Choice>());
    for (std::int64_t sizes = numbers.next("the number of sizes"); sizes > 0; --sizes)
      by_ranks.back().second.push_back({numbers.next("a message size"), read_choice(numbers, kind, segment, settings)});
  }
  return by_ranks;
}

RuleTexts read(const std::string& path, Bytes segment, Settings& settings) {
  Numbers numbers(path);
  RuleTexts rules;
  for (std::int64_t collectives = numbers.next("the number of collectives"); collectives > 0; --collectives) {
    const auto id = static_cast<std::size_t>(numbers.next("a collective's number"));
    if (id >= by_id.size()) numbers.lines().refuse("there is no collective {}; the last is {}", id, by_id.size() - 1);
    const Collective kind = by_id[id];
    const auto by_ranks = read_by_ranks(numbers, kind, segment, settings);
    const std::string_view measure = counts_total(kind) ? "total" : "bytes";
    for (std::size_t i = 0; i < by_ranks.size(); ++i) {
      const auto& [ranks, choices] = by_ranks[i];
      for (std::size_t j = 0; j < choices.size(); ++j) {
        if (choices[j].algorithm.empty()) continue;
        std::string& rule = rules[kind].emplace_back(fmt::format("{} if ranks >= {} and {} >= {}", choices[j].algorithm,
                                                                 i == 0 ? 0 : ranks, measure, choices[j].size));
        if (i + 1 < by_ranks.size()) rule += fmt::format(" and ranks < {}", by_ranks[i + 1].first);
        if (j + 1 < choices.size()) rule += fmt::format(" and {} < {}", measure, choices[j + 1].size);
      }
    }
  }
  return rules;
}

}  // namespace
}  // namespace fabrisim::open_mpi

fabrisim::TuningFormat fabrisim::open_mpi_tuning() {
  return {"openmpi",
          open_mpi::algorithms,
          open_mpi::write,
          open_mpi::read,
          "OMPI_MCA_coll_tuned_dynamic_rules_filename",
          "OMPI_MCA_coll_tuned_use_dynamic_rules=1"};
}
