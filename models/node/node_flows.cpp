#include "models/node/node_flows.hpp"

#include <algorithm>
#include <limits>

#include "sim/engine/branchless.hpp"

namespace fabrisim {

NodeFlows::NodeFlows(const Context& context)
    : wiring_(context.wiring),
      engine_(context.engine),
      timer_(engine_.add_handler<&NodeFlows::on_timer>(this)),
      nodes_(context.by_node<Node>()) {
  add_resources({std::numeric_limits<double>::infinity()});
  engine_.add_prefetcher<&NodeFlows::prefetch_timers>(timer_, this);
}

NodeFlows::Resource NodeFlows::add_resources(Bandwidth each, std::uint32_t count) {
  bytes_per_s_.insert(bytes_per_s_.end(), count, each.bytes_per_s);
  left_.resize(bytes_per_s_.size());
  flows_.resize(bytes_per_s_.size());
  return static_cast<Resource>(bytes_per_s_.size() - count);
}

void NodeFlows::catch_up(Node& node) const {
  const double seconds = to_seconds(engine_.now() - std::exchange(node.updated, engine_.now()));
  for (Group& group : node.groups)
    group.progress = group.flows.empty() ? 0 : group.progress + seconds * group.bytes_per_s;
}

void NodeFlows::start(NodeId node, const Way& way, Bytes bytes, Callback done) {
  Node& state = nodes_[node];
  catch_up(state);
  auto group = std::ranges::find(state.groups, way, &Group::way);
  if (group == state.groups.end()) group = state.groups.insert(group, {way});
  group->flows.push_back({group->progress + bytes.real(), state.timers, done});
  std::push_heap(group->flows.begin(), group->flows.end());
  group->next_end = group->flows.front().end;
  set_timer(node);
}

void NodeFlows::share() {
  const auto each_resource = [](const Group* group, auto visit) {
    for (const Resource resource : group->way.resources) visit(resource, static_cast<double>(group->flows.size()));
  };
  for (const Group* const group : active_) {
    each_resource(group, [&](Resource resource, double /*flows*/) {
      left_[resource] = bytes_per_s_[resource];
      flows_[resource] = 0;
    });
  }
  for (const Group* const group : active_)
    each_resource(group, [&](Resource resource, double flows) { flows_[resource] += flows; });
  while (!active_.empty()) {
    for (Group* const group : active_) {
      group->bytes_per_s = group->way.most.bytes_per_s;
      each_resource(group, [&](Resource resource, double /*flows*/) {
        group->bytes_per_s = std::min(group->bytes_per_s, left_[resource] / flows_[resource]);
      });
    }
    const auto slowest = std::ranges::min_element(active_, {}, &Group::bytes_per_s);
    each_resource(*slowest, [&](Resource resource, double flows) {
      left_[resource] -= flows * (*slowest)->bytes_per_s;
      flows_[resource] -= flows;
    });
    active_.erase(slowest);
  }
}

void NodeFlows::set_timer(NodeId id) {
  Node& node = nodes_[id];
  for (Group& group : node.groups) {
    if (!group.flows.empty()) active_.push_back(&group);
  }
  if (active_.empty()) return;
  share();
  double seconds = std::numeric_limits<double>::infinity();
  for (std::uint32_t index = 0; index < node.groups.size(); ++index) {
    const Group& group = node.groups[index];
    if (group.flows.empty()) continue;
    const double own = std::max(0.0, group.next_end - group.progress) / group.bytes_per_s;
    if (own < seconds) std::tie(seconds, node.next) = std::pair(own, index);
  }
  engine_.post(engine_.now() + from_seconds(seconds), wiring_.unit_of_node(id), Tie(timer_, id, ++node.timers));
}

void NodeFlows::prefetch_timers(Events timers) const {
  Groups<const Node*, 2> by_staleness;
  for (const Event* const timer : timers) {
    const Node& node = nodes_[timer->tie.port()];
    by_staleness.add(timer->tie.sequence() == node.timers ? 0 : 1, &node);
  }
  for (const Node* const node : by_staleness[0]) {
    for (const Group& group : node->groups) prefetch(group);
  }
  for (const Node* const node : by_staleness[0]) prefetch(node->groups[node->next].flows.front());
  for (const Node* const node : by_staleness[0]) node->groups[node->next].flows.front().done.prefetch();
}

void NodeFlows::on_timer(const Event& event) {
  Node& node = nodes_[event.tie.port()];
  if (event.tie.sequence() != node.timers) return;
  catch_up(node);
  Group& group = node.groups[node.next];
  std::vector<Flow>& flows = group.flows;
  std::pop_heap(flows.begin(), flows.end());
  const Callback done = flows.back().done;
  flows.pop_back();
  if (!flows.empty()) group.next_end = flows.front().end;
  set_timer(event.tie.port());
  done();
}

}  // namespace fabrisim
