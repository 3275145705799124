// The node's transfers and executors by themselves, with no library above them, each against its formula.
#include <gtest/gtest.h>

#include "models/node/nodes.hpp"
#include "models/transport/network.hpp"
#include "support/engines.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

/// Ranks 0 to 2 are on one node, each with a GPU, and rank 3 is on another. Cores copy a byte a nanosecond, and GPU
/// links ten. Transfers and tasks carry a number, by which the time of their end is kept.
class TwoNodes : public Pinned {
 public:
  explicit TwoNodes(std::vector<std::string> settings = {}, Nodes::Options options = {})
      : system_(with_gpus(std::move(settings))),
        placement_(assign_slots(system_.machine, std::vector<NodeId>{0, 0, 0, 1})),
        engine_(make_window_engine(system_.machine.engine_shape())),
        context_(system_.machine, *engine_),
        network_(make_network(context_, 1, {})),
        nodes_(context_, *network_.transport, placement_, options),
        client_(nodes_.add_client([this](const Envelope& envelope, std::uint32_t /*switches*/) {
          note_end(envelope.as<std::uint32_t>());
        })) {}

  Nodes& nodes() { return nodes_; }
  void observe(Observer& observer) { context_.observers.add(observer); }
  Callback end_of(std::uint32_t number) { return Callback::to<&TwoNodes::note_end>(this, number); }
  void send(std::uint32_t number, RankId from, RankId to, Device device, std::int64_t bytes,
            std::optional<Device> target = {}) {
    Envelope envelope;
    envelope.put(number);
    nodes_.send(client_, {nodes_.endpoint(from, device), nodes_.endpoint(to, target.value_or(device)), Bytes(bytes)},
                envelope);
  }
  /// Runs to the end, and returns the times in the order of their numbers.
  std::vector<Time> ends() {
    engine_->run();
    return ends_;
  }
  [[nodiscard]] const Path& last_path() const { return last_path_; }

 private:
  static System with_gpus(std::vector<std::string> settings) {
    settings.insert(settings.begin(), {"node.cores=3",
                                       "gpu={count: 3, peer_bandwidth: 10 GB/s, host_bandwidth: 2 GB/s, "
                                       "copy_latency: 1 us, trigger: 150 ns}"});
    return plain_system(one_switch, std::move(settings));
  }
  void note_end(std::uint32_t number) {
    ends_.resize(std::max<std::size_t>(ends_.size(), number + 1));
    ends_[number] = engine_->now();
    last_path_ = context_.path();
  }

  System system_;
  Placement placement_;
  std::unique_ptr<Engine> engine_;
  Context context_;
  Network network_;
  Nodes nodes_;
  Nodes::Client client_;
  std::vector<Time> ends_;
  Path last_path_;
};

TEST(Nodes, ATransferTakesTheWayThatItsEndpointsName) {
  TwoNodes rig;
  rig.send(0, 0, 1, Device::core, 5000);
  rig.send(1, 0, 1, Device::gpu, 5000);
  rig.send(2, 0, 3, Device::core, 5000);
  rig.send(3, 0, 0, Device::gpu, 5000, Device::core);
  EXPECT_EQ(rig.nodes().transfers_in_flight(), 4);
  EXPECT_EQ(rig.ends(),
            (std::vector{nanoseconds(200), nanoseconds(1000 + 500), plain_flight(5000, 1), nanoseconds(1000 + 2500)}));
  EXPECT_EQ(rig.nodes().transfers_in_flight(), 0);
}

TEST(Nodes, OnlyCopiesOnTheSameGpuLinkTakeTurns) {
  TwoNodes rig;
  rig.send(0, 0, 1, Device::gpu, 5000);
  rig.send(1, 0, 1, Device::gpu, 7000);
  rig.send(2, 1, 0, Device::gpu, 5000);
  rig.send(3, 0, 2, Device::gpu, 5000);
  EXPECT_EQ(rig.ends(),
            (std::vector{nanoseconds(1500), nanoseconds(1500 + 700), nanoseconds(1500), nanoseconds(1500)}));
  EXPECT_EQ(rig.last_path().spent(Cause::copies), nanoseconds(2200));
}

TEST(Nodes, AGpusLinksTogetherLimitWhatLeavesItButNotToItsTwin) {
  TwoNodes rig({"gpu.total_bandwidth=5GB/s", "gpu.twin_bandwidth=50GB/s"});
  rig.send(0, 2, 0, Device::gpu, 5000);
  rig.send(1, 2, 1, Device::gpu, 5000);
  rig.send(2, 0, 1, Device::gpu, 5000);
  EXPECT_EQ(rig.ends(), (std::vector{nanoseconds(1000 + 1000), nanoseconds(1000 + 2000), nanoseconds(1000 + 100)}));
}

TEST(Nodes, CopiesShareTheMemoryOfTheirOwnNode) {
  TwoNodes rig({"node.memory_bandwidth=1.5GB/s"});
  for (RankId rank = 0; rank < 4; ++rank) rig.nodes().cores().run(rank, {rig.end_of(rank), {}, {Bytes(1000)}});
  EXPECT_EQ(rig.ends(), (std::vector{nanoseconds(2000), nanoseconds(2000), nanoseconds(2000), nanoseconds(1000)}));
}

TEST(Nodes, ACopyAloneRunsAtTheRateThatItIsGiven) {
  for (const std::int64_t expected_ns : {250, 1000, 4000}) {
    TwoNodes rig;
    const Bandwidth rate{1e12 / static_cast<double>(expected_ns)};
    rig.nodes().cores().run(0, {rig.end_of(0), {}, rig.nodes().resources().copy_at(Bytes(1000), rate)});
    EXPECT_EQ(rig.ends().at(0), nanoseconds(expected_ns));
  }
}

TEST(Executors, AStreamTakesItsTurnOnTheCoreAndANicDoesNot) {
  TwoNodes rig;
  rig.nodes().cores().run(0, {rig.end_of(0), nanoseconds(100), {Bytes(400)}});
  rig.nodes().gpu_streams().run(0, {rig.end_of(1), nanoseconds(30)});
  rig.nodes().cores().run(0, {rig.end_of(2)});
  rig.nodes().nic_offload().run(0, {rig.end_of(3)});
  EXPECT_EQ(rig.ends(), (std::vector{nanoseconds(500), nanoseconds(500 + 150 + 30), nanoseconds(680), Time()}));
  EXPECT_EQ(rig.nodes().cores().busy(0), nanoseconds(680));
  EXPECT_THROW(rig.nodes().nic_offload().run(0, {{}, nanoseconds(1)}), std::logic_error);
}

TEST(Executors, ATaskInterruptsTheComputingOrWaitsForItsNextPoll) {
  const auto task_and_compute_ends = [](bool asynchronous, std::uint32_t polls) {
    TwoNodes rig({}, {.asynchronous_progress = asynchronous});
    rig.nodes().cores().compute(0, nanoseconds(900), rig.end_of(1), {}, polls);
    rig.nodes().cores().run(0, {rig.end_of(0), nanoseconds(50)});
    return rig.ends();
  };
  EXPECT_EQ(task_and_compute_ends(true, 0), (std::vector{nanoseconds(50), nanoseconds(950)}));
  EXPECT_EQ(task_and_compute_ends(false, 0), (std::vector{nanoseconds(950), nanoseconds(950)}));
  // Polls are counted back from the end, so with 7 the first is at 900 - 6 * 900 / 7 ns.
  EXPECT_NEAR(task_and_compute_ends(false, 7).at(0).real(), 1e3 * (900.0 / 7 + 50), 10);
}

TEST(Executors, ObserversHearOnlyOfTheMainJob) {
  struct Counter : Observer {
    void on_library_work(RankId /*rank*/, Time /*start*/) override { ++tasks; }
    int tasks = 0;
  };
  for (const bool main_job : {true, false}) {
    Counter counter;
    TwoNodes rig({}, {.main_job = main_job});
    rig.observe(counter);
    rig.nodes().cores().run(0, {rig.end_of(0), nanoseconds(50)});
    EXPECT_EQ(rig.ends().at(0), nanoseconds(50));
    EXPECT_EQ(counter.tasks, main_job ? 1 : 0);
  }
}

}  // namespace
}  // namespace fabrisim
