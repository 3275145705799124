#include "mpi_replay/formats/pytorch/chakra_graph.hpp"

#include <algorithm>
#include <bit>
#include <queue>

#include "sim/containers/hash_map.hpp"
#include "sim/error.hpp"

namespace fabrisim::pytorch {
namespace {

class NodeGraph {
 public:
  explicit NodeGraph(ChakraNodes file) : file_(std::move(file)), nodes_(file_.nodes) {}

  RankTrace build() {
    if (file_.is_converted) {
      count_nested_time_once();
      ++trace_.approximations
            ["The host's operators keep their recorded time, with any that they spent waiting for the GPU. The "
             "profiler's own trace tells those apart."];
    }
    for (const ChakraNode& node : nodes_) add_task(node);
    add_dependencies();
    trace_.graph.connect(trace_.edges);
    follow_order_of_launch();
    trace_.groups = std::move(file_.groups);
    trace_.world_size = file_.world_size;
    return std::move(trace_);
  }

 private:
  using LaneKey = std::pair<bool, std::int64_t>;

  /// Some converters give an operator the time of those that it calls, which are nodes too.
  void count_nested_time_once() {
    std::map<std::int64_t, std::vector<ChakraNode*>> threads;
    for (ChakraNode& node : nodes_) {
      if (node.on_host && node.start && node.lane) threads[*node.lane].push_back(&node);
    }
    for (auto& [thread, calls] : threads) {
      std::ranges::stable_sort(calls, {},
                               [](const ChakraNode* node) { return std::pair(*node->start, -node->duration.count()); });
      std::vector<std::pair<ChakraNode*, Clock>> open;
      for (ChakraNode* const node : calls) {
        const Clock end = *node->start + Clock(node->duration.count() / 1000);
        while (!open.empty() && open.back().second <= *node->start) open.pop_back();
        if (!open.empty()) {
          Time& outer = open.back().first->duration;
          outer -= std::min(outer, time_between(*node->start, std::min(end, open.back().second)));
        }
        open.emplace_back(node, end);
      }
    }
  }

  void add_task(const ChakraNode& node) {
    if (node.communication) {
      file_.communications[*node.communication].task = trace_.add_task(TaskGraph::Kind::recorded, node.duration);
      return;
    }
    const bool is_metadata = node.type == ChakraNode::Type::metadata;
    TaskGraph& graph = trace_.graph;
    TaskGraph::Task& task =
        graph.tasks[trace_.add_task(TaskGraph::Kind::concurrent, is_metadata ? Time() : node.duration)];
    if (is_metadata) return;
    if (node.duration.zero() && (node.flops > 0 || !node.tensor.zero())) {
      task = {.amount = std::ssize(graph.operations), .kind = TaskGraph::Kind::operation};
      graph.operations.push_back(
          {.bytes = node.tensor, .amount = std::bit_cast<std::int64_t>(node.flops), .kind = OpKind::concurrent_work});
      ++trace_.approximations
            ["Nodes with a size but no duration ({}) take the GPU's time for their `num_ops`, plus that of its memory "
             "for their `tensor_size`."];
    } else if (node.duration.zero()) {
      return;
    }
    if (!node.lane) task.lane = node.on_host ? TaskGraph::Lane::host : TaskGraph::Lane::gpu;
  }

  void add_dependencies() {
    HashMap<std::uint32_t> by_id;
    for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
      if (!by_id.emplace(nodes_[index].id, index).second)
        throw InputError("two nodes have the id {}", nodes_[index].id);
    }
    const auto add = [&](const std::vector<std::uint64_t>& ids, std::size_t ChakraNode::*end) {
      for (std::size_t index = 0, next = 0; index < nodes_.size(); ++index) {
        for (; next < nodes_[index].*end; ++next) {
          const auto earlier = by_id.find(ids[next]);
          if (earlier == by_id.end())
            throw InputError("node {} depends on node {}, which is not there; is the file whole?", nodes_[index].id,
                             ids[next]);
          if (earlier->second != index) trace_.depend(static_cast<std::uint32_t>(index), earlier->second);
        }
      }
    };
    add(file_.data_dependencies, &ChakraNode::data_end);
    // The converter's control dependencies only name the calling operator, which it may have dropped.
    if (!file_.is_converted) add(file_.control_dependencies, &ChakraNode::control_end);
  }

  /// Goes through the nodes by their start, or else their id, as far as their dependencies allow.
  void follow_order_of_launch() {
    using Entry = std::tuple<Clock, std::uint64_t, std::uint32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
    const auto make_ready = [&](std::uint32_t index) {
      ready.emplace(nodes_[index].start.value_or(Clock()), nodes_[index].id, index);
    };
    std::vector<std::uint32_t> waiting_for;
    for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
      waiting_for.push_back(trace_.graph.tasks[index].dependencies);
      if (waiting_for.back() == 0) make_ready(index);
    }
    std::size_t reached = 0;
    for (; !ready.empty(); ++reached) {
      const std::uint32_t index = std::get<2>(ready.top());
      ready.pop();
      launch(index);
      for (const TaskGraph::Dependant dependant : trace_.graph.dependants_of(index)) {
        if (--waiting_for[dependant.task] == 0) make_ready(dependant.task);
      }
    }
    if (reached < nodes_.size()) throw InputError("the dependencies of its nodes form a loop");
  }

  void launch(std::uint32_t index) {
    const ChakraNode& node = nodes_[index];
    if (node.lane) {
      const auto [last, is_first] = last_in_lane_.try_emplace({node.on_host, *node.lane}, index);
      if (!is_first) trace_.depend(index, std::exchange(last->second, index));
    }
    if (!node.communication) {
      if (!node.on_host && node.type != ChakraNode::Type::metadata) last_kernel_ = index;
      return;
    }
    trace_.communications.push_back(std::move(file_.communications[*node.communication]));
    if (!file_.is_converted) return;
    // PyTorch makes a communication wait for the kernels before it, which the converter leaves out.
    if (last_kernel_) trace_.depend(index, *last_kernel_);
    const auto computes = [&](TaskGraph::Dependant later) { return !nodes_[later.task].communication; };
    if (std::ranges::none_of(trace_.graph.dependants_of(index), computes))
      ++trace_.approximations
            ["Communications that no computing depends on in the trace ({}) overlap all that follows, so a slow "
             "network "
             "may show too little."];
  }

  ChakraNodes file_;
  std::vector<ChakraNode>& nodes_;
  RankTrace trace_;
  std::map<LaneKey, std::uint32_t> last_in_lane_;
  std::optional<std::uint32_t> last_kernel_;
};

}  // namespace

RankTrace graph_of_nodes(ChakraNodes file) { return NodeGraph(std::move(file)).build(); }

}  // namespace fabrisim::pytorch
