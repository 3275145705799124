#include "models/node/memory.hpp"

#include <algorithm>

namespace fabrisim {

Memory::Memory(const Context& context, Bandwidth bandwidth)
    : wiring_(context.wiring),
      of_core_(context.machine.node.copy_bandwidth),
      bandwidth_(bandwidth),
      engine_(context.engine),
      timer_(engine_.add_handler<&Memory::on_timer>(this)),
      nodes_(context.by_node<Node>()) {}

double Memory::bytes_per_s(const Node& node) const {
  return std::min(of_core_.bytes_per_s, bandwidth_.bytes_per_s / static_cast<double>(node.copies.size()));
}

void Memory::catch_up(Node& node) const {
  node.progress =
      node.copies.empty() ? 0 : node.progress + to_seconds(engine_.now() - node.updated) * bytes_per_s(node);
  node.updated = engine_.now();
}

void Memory::copy(NodeId node, Bytes bytes, Callback done) {
  Node& state = nodes_[node];
  catch_up(state);
  state.copies.push_back({state.progress + bytes.real(), state.timers, done});
  std::push_heap(state.copies.begin(), state.copies.end());
  set_timer(node);
}

void Memory::set_timer(NodeId id) {
  Node& node = nodes_[id];
  const Time wait = from_seconds(std::max(0.0, node.copies.front().end - node.progress) / bytes_per_s(node));
  engine_.post(engine_.now() + wait, wiring_.unit_of_node(id), Tie(timer_, id, ++node.timers));
}

void Memory::on_timer(const Event& event) {
  Node& node = nodes_[event.tie.port()];
  if (event.tie.sequence() != node.timers) return;
  catch_up(node);
  std::pop_heap(node.copies.begin(), node.copies.end());
  const Callback done = node.copies.back().done;
  node.copies.pop_back();
  if (!node.copies.empty()) set_timer(event.tie.port());
  done();
}

}  // namespace fabrisim
