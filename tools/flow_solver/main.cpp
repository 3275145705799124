// The helper process of `fabrisim --model flow`. The simulator sends it flows and their links over a pipe (see
// flow_wire.hpp), and it answers when flows end, by SimGrid's max-min fair sharing. It is a program of its own because
// SimGrid exports MPI's symbols and has one engine for each process. SimGrid's seconds are our nanoseconds.
//
// NetZoneImpl and Timer are installed but are not SimGrid's public interface, so they stay in this file.

#include <iostream>
#include <map>
#include <simgrid/kernel/Timer.hpp>
#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u.hpp>

#include "models/transport/flow_wire.hpp"

namespace fabrisim {
namespace {

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;
using simgrid::kernel::timer::Timer;

/// A SimGrid network zone that does no routing. All flows join the same two hosts, over the links in `next_route`.
class GivenRoutes final : public routing::NetZoneImpl {
 public:
  GivenRoutes() : NetZoneImpl("fabric") {}

  std::vector<simgrid::kernel::resource::StandardLinkImpl*> next_route;

 private:
  void get_local_route(const routing::NetPoint* /*from*/, const routing::NetPoint* /*to*/, routing::Route* route,
                       double* /*latency*/) override {
    route->link_list_ = next_route;
  }
  void get_graph(const s_xbt_graph_t* /*graph*/, std::map<std::string, xbt_node_t, std::less<>>* /*nodes*/,
                 std::map<std::string, xbt_edge_t, std::less<>>* /*edges*/) override {}
};

/// Starts the flows of each request, lets SimGrid run until one ends or the request's time is up, and answers.
class Server {
 public:
  explicit Server(const flow_wire::Numbers& bandwidths) : zone_(new GivenRoutes), links_(bandwidths.size()) {
    s4u::NetZone* const zone = zone_->get_iface();
    from_ = zone->create_host("from", 1)->seal();
    to_ = zone->create_host("to", 1)->seal();
    for (std::size_t port = 0; port < bandwidths.size(); ++port) {
      if (bandwidths[port] > 0) links_[port] = zone->create_link(std::to_string(port), bandwidths[port])->seal();
    }
    zone->seal();
    s4u::Activity::on_completion_cb([this](const s4u::Activity& flow) { on_end(flow); });
    Timer::set(0, [this] { serve(); });
  }

 private:
  void serve() {
    const flow_wire::Numbers request = flow_wire::read(std::cin);
    // Freeing a million links one by one would only keep the simulator waiting.
    if (request.empty()) std::_Exit(0);
    ended_.clear();
    for (auto next = request.begin() + 1; next != request.end();) {
      const auto first_link = next + 3;
      const auto end = first_link + static_cast<std::ptrdiff_t>(next[2]);
      zone_->next_route.clear();
      for (auto link = first_link; link != end; ++link)
        zone_->next_route.push_back(links_[static_cast<std::size_t>(*link)]->get_impl());
      const s4u::CommPtr flow = s4u::Comm::sendto_init()
                                    ->set_payload_size(static_cast<std::uint64_t>(next[1]))
                                    ->set_source(from_)
                                    ->set_destination(to_);
      running_[flow.get()] = {next[0], flow};
      next = end;
    }
    asked_at_ = s4u::Engine::get_clock();
    answer_ = {0};
    if (request.front() >= 0) answer_at(asked_at_ + request.front());
  }

  void answer_at(double time) {
    if (timer_ != nullptr) timer_->remove();
    timer_ = Timer::set(time, [this] {
      timer_ = nullptr;
      answer_.front() = s4u::Engine::get_clock() - asked_at_;
      flow_wire::write(std::cout, answer_);
      serve();
    });
  }

  void on_end(const s4u::Activity& flow) {
    const auto entry = running_.extract(&flow);
    if (entry.empty()) return;
    answer_.push_back(entry.mapped().first);
    ended_.push_back(entry.mapped().second);
    if (ended_.size() == 1) answer_at(s4u::Engine::get_clock());
  }

  GivenRoutes* zone_;  // SimGrid's engine owns it
  std::vector<s4u::Link*> links_;
  s4u::Host* from_ = nullptr;
  s4u::Host* to_ = nullptr;
  std::map<const s4u::Activity*, std::pair<double, s4u::CommPtr>> running_;
  /// Kept until SimGrid has finished with them.
  std::vector<s4u::CommPtr> ended_;
  flow_wire::Numbers answer_;
  double asked_at_ = 0;
  Timer* timer_ = nullptr;
};

}  // namespace
}  // namespace fabrisim

int main(int argc, char** argv) try {
  xbt_log_control_set("root.threshold:error");
  const simgrid::s4u::Engine engine(&argc, argv);
  // The defaults model TCP.
  for (const char* setting :
       {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "surf/precision:1e-4"}) {
    simgrid::s4u::Engine::set_config(setting);
  }
  fabrisim::Server server(fabrisim::flow_wire::read(std::cin));
  engine.run();
  return 1;
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
