#include "models/placement/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "models/topology/host_list.hpp"
#include "sim/error.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {
namespace {

/// Of the jobs that wait, so many are tried for the gaps.
constexpr std::size_t backfill_depth = 1000;

class FreeNodes {
 public:
  FreeNodes(const Topology& topology, std::span<const NodeId> reserved) {
    const Wiring& wiring = topology.wiring();
    const std::set<NodeId> excluded(reserved.begin(), reserved.end());
    std::map<SwitchId, std::size_t> leaves;
    std::map<std::uint32_t, std::size_t> groups;
    for (NodeId node = 0; node < wiring.nodes(); ++node) {
      const SwitchId id = wiring.switch_of(wiring.first_nic(node));
      const auto [leaf, is_new] = leaves.try_emplace(id, leaves_.size());
      if (is_new) leaves_.push_back({groups.try_emplace(topology.group_of(id), groups.size()).first->second});
      leaf_of_.push_back(leaf->second);
      in_group_.resize(groups.size());
      if (!excluded.contains(node)) give_back(node);
    }
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] bool has(NodeId node) const { return leaves_[leaf_of_[node]].free.contains(node); }

  void give_back(NodeId node) {
    Leaf& leaf = leaves_[leaf_of_[node]];
    leaf.free.insert(node);
    ++in_group_[leaf.group];
    ++count_;
  }

  void take(NodeId node) {
    Leaf& leaf = leaves_[leaf_of_[node]];
    leaf.free.erase(node);
    --in_group_[leaf.group];
    --count_;
  }

  std::vector<NodeId> take_best(std::size_t wanted) {
    // The fullest that holds it, or else the emptiest.
    const auto misfit = [](std::size_t free, std::size_t needed) {
      return std::pair(free < needed, free < needed ? needed - free : free);
    };
    const bool fits_a_leaf = std::ranges::any_of(leaves_, [&](const Leaf& leaf) { return leaf.free.size() >= wanted; });
    const auto group = std::ranges::min_element(in_group_, {}, [&](std::size_t free) { return misfit(free, wanted); });
    const bool keeps_to_group = !fits_a_leaf && *group >= wanted;
    const auto number = static_cast<std::size_t>(group - in_group_.begin());
    std::vector<NodeId> nodes;
    while (nodes.size() < wanted) {
      const Leaf& leaf = *std::ranges::min_element(leaves_, {}, [&](const Leaf& one) {
        return std::pair(keeps_to_group && one.group != number, misfit(one.free.size(), wanted - nodes.size()));
      });
      while (nodes.size() < wanted && !leaf.free.empty()) take(nodes.emplace_back(*leaf.free.begin()));
    }
    std::ranges::sort(nodes);
    return nodes;
  }

 private:
  struct Leaf {
    std::size_t group;
    std::set<NodeId> free{};
  };

  std::vector<Leaf> leaves_;
  std::vector<std::size_t> leaf_of_;
  std::vector<std::size_t> in_group_;
  std::size_t count_ = 0;
};

class Scheduler {
 public:
  Scheduler(const Topology& topology, const JobLog& log, const Submission& submission)
      : topology_(topology),
        log_(log),
        submission_(submission),
        hosts_(topology),
        free_(topology, submission.reserved),
        usable_(free_.count()) {}

  Moment run() {
    const auto last = static_cast<std::size_t>(submission_.place * static_cast<double>(log_.jobs.size() - 1));
    const auto next = log_.jobs.begin() + static_cast<std::ptrdiff_t>(last) + 1;
    // Jobs from before that have mostly ended.
    const std::size_t history = std::max<std::size_t>(20'000, 4 * usable_);
    std::vector<SizedJob> earlier = in_whole_nodes(std::reverse_iterator(next), log_.jobs.rend(), history);
    std::ranges::reverse(earlier);
    Moment moment;
    for (const auto& [job, size] : earlier) {
      if (size > usable_) {
        ++moment.too_large;
        continue;
      }
      wait_for(job->due_s, size);
      start(*job, size);
    }
    wait_for(log_.jobs[last].due_s, submission_.nodes);
    moment.own = free_.take_best(submission_.nodes);
    for (const auto& [job, size] : in_whole_nodes(next, log_.jobs.end(), backfill_depth)) {
      if (job->due_s <= now_s_ && size <= free_.count()) start(*job, size);
    }
    for (auto& [end_s, nodes] : running_) moment.others.push_back(std::move(nodes));
    return moment;
  }

 private:
  struct SizedJob {
    const LoggedJob* job;
    std::size_t nodes;
  };

  /// In nodes. A job keeps its share of the machine, where the log gives that.
  [[nodiscard]] double size_of(const LoggedJob& job) const {
    const auto size = static_cast<double>(job.size);
    if (log_.capacity > 0)
      return std::min(size * topology_.wiring().nodes() / static_cast<double>(log_.capacity), 1e15);
    return log_.counts_processors ? size / submission_.cores : size;
  }

  /// The first jobs that take any node, and at most so many. Each is rounded up or down so that together they keep
  /// their node-seconds: of many serial jobs, one takes the node that all would share.
  template <class Iterator>
  [[nodiscard]] std::vector<SizedJob> in_whole_nodes(Iterator job, Iterator end, std::size_t most) const {
    std::vector<SizedJob> sized;
    for (double owed_s = 0; job != end && sized.size() < most; ++job) {
      const double size = size_of(*job);
      const auto length_s = static_cast<double>(job->length_s);
      const double nodes =
          owed_s + (size - std::floor(size)) * length_s >= length_s / 2 ? std::ceil(size) : std::floor(size);
      owed_s += (size - nodes) * length_s;
      if (nodes > 0) sized.push_back({&*job, static_cast<std::size_t>(nodes)});
    }
    return sized;
  }

  void wait_for(std::int64_t time_s, std::size_t nodes) {
    now_s_ = std::max(now_s_, time_s);
    while (!running_.empty() && (running_.begin()->first <= now_s_ || free_.count() < nodes)) {
      now_s_ = std::max(now_s_, running_.begin()->first);
      for (const NodeId node : running_.begin()->second) free_.give_back(node);
      running_.erase(running_.begin());
    }
  }

  /// None unless this machine has them all, and they are free.
  [[nodiscard]] std::vector<NodeId> logged_nodes(const LoggedJob& job, std::size_t size) {
    if (job.hosts.empty()) return {};
    try {
      std::vector<NodeId> nodes = hosts_.nodes_in(job.hosts);
      if (nodes.size() == size && std::ranges::all_of(nodes, [&](NodeId node) { return free_.has(node); }))
        return nodes;
    } catch (const InputError&) {
      // The log is of another machine, or of one that has changed.
    }
    return {};
  }

  void start(const LoggedJob& job, std::size_t size) {
    std::vector<NodeId> nodes = logged_nodes(job, size);
    for (const NodeId node : nodes) free_.take(node);
    running_.emplace(now_s_ + job.length_s, nodes.empty() ? free_.take_best(size) : std::move(nodes));
  }

  const Topology& topology_;
  const JobLog& log_;
  const Submission& submission_;
  HostNames hosts_;
  FreeNodes free_;
  std::size_t usable_;
  /// By their ends.
  std::multimap<std::int64_t, std::vector<NodeId>> running_;
  std::int64_t now_s_ = std::numeric_limits<std::int64_t>::min();
};

}  // namespace

Moment schedule_moment(const Topology& topology, const JobLog& log, const Submission& submission) {
  return Scheduler(topology, log, submission).run();
}

}  // namespace fabrisim
