#include <gtest/gtest.h>

#include <algorithm>

#include "support/engines.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

using StepKind = TraceStep::Kind;

constexpr const char* two_leaves = "{kind: fat-tree, down: [1, 2], up: [1]}";

Result with_trace(const System& system, const Workload& workload, MessageName name, Execution execution = {}) {
  execution.traced_message = name;
  return run_on(system, workload, execution);
}

MessageTrace trace_of_one(const System& system, std::int64_t bytes, Time receiver_delay = {}) {
  const auto workload = scripted({{send_to(1, 0, Bytes(bytes))}, {after(receiver_delay, receive_from(0, 0))}});
  return with_trace(system, *workload, {0, 1}).message_trace.value();
}

std::vector<TraceStep> steps_of_kind(const MessageTrace& trace, StepKind kind) {
  std::vector<TraceStep> found;
  std::ranges::copy_if(trace.steps, std::back_inserter(found),
                       [&](const TraceStep& step) { return step.kind == kind; });
  return found;
}

std::vector<std::pair<StepKind, std::int64_t>> kinds_and_nanoseconds(const MessageTrace& trace) {
  std::vector<std::pair<StepKind, std::int64_t>> found;
  found.reserve(trace.steps.size());
  for (const TraceStep& step : trace.steps) found.emplace_back(step.kind, step.time.count() / 1000);
  return found;
}

std::vector<TransferRole> roles_in(const MessageTrace& trace) {
  std::vector<TransferRole> roles;
  roles.reserve(trace.transfers.size());
  for (const TracedTransfer& transfer : trace.transfers) roles.push_back(transfer.role);
  return roles;
}

TEST(MessageTrace, AnEagerMessageTakesEachStepAtTheTimeThatTheFormulaGives) {
  using enum StepKind;
  const System system = plain_system(two_leaves, {"mpi={send_overhead: 1 us, receive_overhead: 2 us}"});
  const MessageTrace trace = trace_of_one(system, 476);
  // 500 bytes on the wire, links of 100 ns and switches of 50 ns.
  const std::vector<std::pair<StepKind, std::int64_t>> expected{
      {send_call, 0},         {transfer_start, 1000}, {nic_queue, 1000},      {nic_send, 1000},
      {switch_forward, 1150}, {switch_forward, 1300}, {switch_forward, 1450}, {send_complete, 1500},
      {nic_receive, 2050},    {transfer_end, 2050},   {matched, 2050},        {receive_complete, 4050}};
  EXPECT_EQ(kinds_and_nanoseconds(trace), expected);
  const Wiring& wiring = system.machine.wiring();
  PortId sender = wiring.port_of_nic(0);
  for (const TraceStep& step : steps_of_kind(trace, switch_forward)) {
    EXPECT_EQ(step.input, wiring.peer(std::exchange(sender, step.output)));
    EXPECT_EQ(step.queued, Time());
  }
  EXPECT_EQ(wiring.peer(sender), wiring.port_of_nic(1));
}

TEST(MessageTrace, ARendezvousShowsItsHandshakeAndItsFirstAndLastPacket) {
  using enum TransferRole;
  const Time late = microseconds(100);
  const MessageTrace trace = trace_of_one(plain_system(one_switch), 5000, late);
  EXPECT_EQ(trace.message.protocol, Protocol::rendezvous);
  ASSERT_EQ(roles_in(trace), (std::vector{request_to_send, clear_to_send, data}));
  EXPECT_EQ(trace.transfers[2].packets, 5);
  EXPECT_EQ(steps_of_kind(trace, StepKind::unexpected).at(0).time, plain_flight(0, 1));
  EXPECT_EQ(steps_of_kind(trace, StepKind::matched).at(0).time, late);
  const std::vector<TraceStep> sent = steps_of_kind(trace, StepKind::nic_send);
  ASSERT_EQ(sent.size(), 4);
  EXPECT_EQ(sent[2].packet, 1);
  EXPECT_EQ(sent[3].packet, 5);
  EXPECT_EQ(sent[3].queued, nanoseconds(1024) * 4);
  EXPECT_EQ(steps_of_kind(trace, StepKind::switch_forward).size(), 4);
  EXPECT_EQ(trace.steps.back().time, late + plain_flight(0, 1) + plain_flight(5000, 1));
}

TEST(MessageTrace, APacketQueuesForAsLongAsAnotherHoldsItsOutput) {
  const auto workload = scripted({{send_to(2, 0, Bytes(1000))},
                                  {after(nanoseconds(24), send_to(2, 0, Bytes(1000)))},
                                  {receive_from(0, 0), receive_from(1, 0)}});
  const MessageTrace trace = with_trace(plain_system(one_switch), *workload, {1, 2}).message_trace.value();
  EXPECT_EQ(steps_of_kind(trace, StepKind::switch_forward).at(0).queued, nanoseconds(1000));
}

TEST(MessageTrace, AMessageWithinANodeMeetsNoNic) {
  const MessageTrace trace = trace_of_one(plain_system(one_switch, {"node.cores=2", "node.latency=300 ns"}), 8);
  EXPECT_TRUE(steps_of_kind(trace, StepKind::nic_queue).empty());
  EXPECT_EQ(steps_of_kind(trace, StepKind::transfer_end).at(0).time,
            steps_of_kind(trace, StepKind::shared_memory).at(0).time + nanoseconds(300));
}

TEST(MessageTrace, WithoutPacketsTheLastByteIsFollowed) {
  System system = plain_system(two_leaves);
  system.machine.model = NetworkModel::analytic;
  const MessageTrace trace = trace_of_one(system, 2000);
  const std::vector<TraceStep> switches = steps_of_kind(trace, StepKind::switch_forward);
  ASSERT_EQ(switches.size(), 3);
  EXPECT_EQ(switches[2].time, nanoseconds(2048 + 3 * 150));
  EXPECT_FALSE(switches[2].queued);
  EXPECT_EQ(steps_of_kind(trace, StepKind::nic_receive).at(0).time, plain_flight(2000, 3));
}

TEST(MessageTrace, ItChangesNoResultAndIsTheSameOnAnyEngineAndThreads) {
  const System system = plain_system("{kind: torus, dims: [4, 4]}", {"routing.algorithm=adaptive"});
  const auto workload = load_workload("alltoall:ranks=16,size=6000");
  const Result usual = with_trace(system, *workload, {3, 9});
  EXPECT_EQ(usual.digest, run_on(system, *workload).digest);
  EXPECT_TRUE(usual.message_trace.value().message.in_collective);
  for (const Execution& execution :
       {Execution{.engine = make_heap_engine}, Execution{.threads = 3, .least_nodes_a_thread = 1}}) {
    EXPECT_EQ(kinds_and_nanoseconds(with_trace(system, *workload, {3, 9}, execution).message_trace.value()),
              kinds_and_nanoseconds(usual.message_trace.value()));
  }
}

TEST(MessageTrace, MessagesAreCountedFromOneAndOneThatIsNotSentIsRefused) {
  const System system = plain_system(one_switch);
  const auto workload = scripted(
      {{send_to(1, 0, Bytes(8)), send_to(1, 0, Bytes(16))}, {receive_from(0, 0), receive_from(0, 0)}, {after(Time())}});
  EXPECT_EQ(with_trace(system, *workload, {0, 1, 2}).message_trace.value().message.bytes, Bytes(16));
  const auto error = [&](MessageName name) { return error_of([&] { with_trace(system, *workload, name); }); };
  EXPECT_EQ(lacks(error({0, 1, 3}), {"only 2 messages"}), "");
  EXPECT_EQ(lacks(error({0, 2}), {"no message", "sends to 1"}), "");
  EXPECT_EQ(lacks(error({0, 3}), {"no rank 3"}), "");
}

}  // namespace
}  // namespace fabrisim
