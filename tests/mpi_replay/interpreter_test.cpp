// The interpreter over a library that is not MPI, which shows that it needs nothing but the interface.
#include "mpi_replay/replay/interpreter.hpp"

#include <gtest/gtest.h>

#include "models/transport/network.hpp"
#include "support/engines.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

/// Sends nothing. A send takes the core a nanosecond a byte, and any other call 100 ns.
class TasksOnly final : public CommunicationLibrary {
 public:
  explicit TasksOnly(Executor& executor) : executor_(executor) {}

  void send(const Send& send, Callback done) override {
    executor_.run(send.key.source, {done, nanoseconds(send.bytes.count())});
  }
  void receive(const MatchKey& key, Buffer /*buffer*/, Callback done) override { call(key.receiver, done); }
  void probe(const MatchKey& key, Callback done) override { call(key.receiver, done); }
  void one_sided(const Access& access, Callback done) override { call(access.origin, done); }
  void collective(const Communicator& communicator, CommunicatorId /*id*/, CollectiveCall&& own,
                  Callback done) override {
    call(communicator.member(own.me), done);
  }

  [[nodiscard]] double collectives_share_done() const override { return 0; }
  [[nodiscard]] QueuePeaks queue_peaks(RankId /*rank*/) const override { return {}; }
  [[nodiscard]] std::vector<Unfinished> unfinished() const override { return {}; }
  [[nodiscard]] std::vector<Unfinished> unreceived() const override { return {}; }
  [[nodiscard]] bool passed_over_forced_algorithm(Collective /*kind*/) const override { return false; }

 private:
  void call(RankId rank, Callback done) { executor_.run(rank, {done, nanoseconds(100)}); }

  Executor& executor_;
};

TEST(Interpreter, RunsOverAnotherLibraryAndTellsObserversOfItsCalls) {
  const System system = plain_system(one_switch);
  const auto workload = scripted({{after(nanoseconds(1000), send_to(1, 0, Bytes(300))),
                                   after(nanoseconds(50), send_to(1, 0, Bytes(20), 1)), wait_for(1)},
                                  {receive_from(0, 0), {.position = 1, .kind = OpKind::collective}}});
  const Placement placement = assign_slots(system.machine, std::vector<NodeId>{0, 1});
  const auto engine = make_window_engine(system.machine.engine_shape());
  Context context(system.machine, *engine);
  const Network network = make_network(context, 1, {});
  Nodes nodes(context, *network.transport, placement, {});
  TasksOnly library(nodes.cores());
  CallProfile spans(*engine, nodes.cores(), 1);
  const Interpreter interpreter(context, *workload, nodes, library, {}, Interpreter::AtEnd::rest, nullptr, &spans);
  engine->run();

  EXPECT_EQ(interpreter.ranks_left(), 0);
  EXPECT_EQ(interpreter.times()[0].end, nanoseconds(1000 + 300 + 50 + 20));
  EXPECT_EQ(interpreter.times()[0].in_mpi(), nanoseconds(320));
  EXPECT_EQ(interpreter.times()[1].end, nanoseconds(200));
  std::vector<Time> edges;
  for (const Span& span : spans.spans_of(0)) edges.insert(edges.end(), {span.start, span.end});
  EXPECT_EQ(edges, (std::vector{nanoseconds(1000), nanoseconds(1300), nanoseconds(1350), nanoseconds(1370)}));
  EXPECT_TRUE(spans.spans_of(1).empty());
}

}  // namespace
}  // namespace fabrisim
