#include "models/placement/scheduler.hpp"

#include <algorithm>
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
    // Jobs from before that have mostly ended.
    const std::size_t history = std::max<std::size_t>(20'000, 4 * usable_);
    Moment moment;
    for (const LoggedJob& job : std::span(log_.jobs).first(last + 1).last(std::min(history, last + 1))) {
      if (size_of(job) > usable_) {
        ++moment.too_large;
        continue;
      }
      wait_for(job.due_s, size_of(job));
      start(job);
    }
    wait_for(now_s_, submission_.nodes);
    moment.own = free_.take_best(submission_.nodes);
    for (const LoggedJob& job :
         std::span(log_.jobs).subspan(last + 1).first(std::min(backfill_depth, log_.jobs.size() - last - 1))) {
      if (job.due_s <= now_s_ && size_of(job) <= free_.count()) start(job);
    }
    for (auto& [end_s, nodes] : running_) moment.others.push_back(std::move(nodes));
    return moment;
  }

 private:
  /// A job keeps its share of the machine, where the log gives that.
  [[nodiscard]] std::size_t size_of(const LoggedJob& job) const {
    const double each = log_.capacity > 0        ? static_cast<double>(log_.capacity) / topology_.wiring().nodes()
                        : log_.counts_processors ? submission_.cores
                                                 : 1;
    return static_cast<std::size_t>(std::clamp(std::ceil(static_cast<double>(job.size) / each - 1e-9), 1.0, 1e15));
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
  [[nodiscard]] std::vector<NodeId> logged_nodes(const LoggedJob& job) {
    if (job.hosts.empty()) return {};
    try {
      std::vector<NodeId> nodes = hosts_.nodes_in(job.hosts);
      if (nodes.size() == size_of(job) && std::ranges::all_of(nodes, [&](NodeId node) { return free_.has(node); }))
        return nodes;
    } catch (const InputError&) {
      // The log is of another machine, or of one that has changed.
    }
    return {};
  }

  void start(const LoggedJob& job) {
    std::vector<NodeId> nodes = logged_nodes(job);
    for (const NodeId node : nodes) free_.take(node);
    running_.emplace(now_s_ + job.length_s, nodes.empty() ? free_.take_best(size_of(job)) : std::move(nodes));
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
