#include <gtest/gtest.h>

#include <bit>
#include <numeric>

#include "mpi_replay/scenario/training_figures.hpp"
#include "mpi_replay/workloads/training/blocks.hpp"
#include "mpi_replay/workloads/training/gpu_memory.hpp"
#include "mpi_replay/workloads/training/training.hpp"
#include "protocols/repeats/loops.hpp"
#include "support/engines.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

using training::TrainingSite;

/// L = 8, h = 256, s = 64, and a vocabulary that hardly counts.
std::string small_model(const std::string& options) {
  return "train:layers=8,hidden=256,sequence=64,vocabulary=8," + options;
}

Result train_on(const std::string& workload, const MachineOptions& machine, const Execution& execution = {}) {
  return simulate(place({.machine = config_of(machine), .workload = load_workload(workload)}), execution);
}

Result train_on_a100(const std::string& workload, const std::vector<std::string>& settings = {}) {
  return train_on(workload, {.machine = "dgx-a100", .assignments = settings, .model = NetworkModel::hybrid});
}

training::TrainingJob job_of(const std::string& workload) { return as_training(*load_workload(workload))->job(); }

/// Of one rank in a step: the whole buffers of its collectives of one kind, at one site.
double buffers_of(const std::string& text, TrainingSite site, Collective kind, RankId rank = 0) {
  const auto workload = load_workload(text);
  double total = 0;
  for (const Operation& call : operations_of(*workload, rank)) {
    if (call.kind != OpKind::collective || call.site != static_cast<SiteId>(site) || call.collective != kind) continue;
    total += call.bytes.real() *
             (kind == Collective::allreduce ? 1 : workload->info().communicators[call.communicator].size());
  }
  return total;
}

double flops_of_all_ranks(const std::string& text) {
  const auto workload = load_workload(text);
  const auto stream = workload->open();
  double total = 0;
  for (RankId rank = 0; rank < workload->info().ranks; ++rank) {
    for (Operation call; stream->next(rank, call);)
      total += call.kind == OpKind::gpu_work ? std::bit_cast<double>(call.amount) : 0;
  }
  return total;
}

std::string random_layout(Random& random) {
  const auto one_of = [&](const std::vector<std::string>& words) {
    return words[random.below(static_cast<std::uint32_t>(words.size()))];
  };
  const auto flag = [&] { return one_of({"true", "false"}); };
  const std::uint32_t pipeline = between(random, 1, 4);
  const std::uint32_t interleave = pipeline == 1 ? 1 : between(random, 1, 3);
  const std::uint32_t data = between(random, 1, 4);
  std::string text = fmt::format("train:hidden=64,sequence=16,vocabulary=100,pipeline={},interleave={},data={}",
                                 pipeline, interleave, data);
  text += fmt::format(",layers={}", pipeline * interleave * between(random, 1, 2));
  text += fmt::format(",batch={}", data * between(random, 1, 3) * (interleave > 1 ? pipeline : 2));
  text += ",tensor=" + one_of({"1", "2"});
  text += ",experts=" + one_of({"1", "2", "6"});
  text += ",recompute=" + one_of({"none", "selective", "full"});
  text += ",sharding=" + one_of({"none", "optimizer", "full"});
  for (const char* const key : {"sequence_parallel", "overlap", "gated"}) text += fmt::format(",{}={}", key, flag());
  return text;
}

TEST(Training, TheRanksComputeWhatTheFormulaSays) {
  const double in_layers = 72.0 * 16 * 64 * 8 * 256 * 256 * (1 + 64.0 / (6 * 256));
  const double in_output = 6.0 * 16 * 64 * 256 * 8;
  const std::string text = small_model("batch=16,micro_batch=2,tensor=2,pipeline=2,interleave=2,data=2");
  EXPECT_DOUBLE_EQ(model_flops(job_of(text)), in_layers + in_output);
  EXPECT_DOUBLE_EQ(flops_of_all_ranks(text), in_layers + in_output);
  EXPECT_DOUBLE_EQ(flops_of_all_ranks(text + ",recompute=full"), in_layers * 4 / 3 + in_output);
  EXPECT_DOUBLE_EQ(model_parameters(job_of(text)), 12 * 8 * 256 * 256 + 8 * 256);
  const std::string sparse = text + ",experts=4,gated=true,ffn=96,heads=8,kv_heads=2,sequence_parallel=true";
  EXPECT_DOUBLE_EQ(flops_of_all_ranks(sparse), model_flops(job_of(sparse)));
}

TEST(Training, EachKindOfParallelismMovesItsOwnBytes) {
  using enum Collective;
  using enum TrainingSite;
  constexpr double activation = 64 * 256 * 2;
  constexpr double layers = 12 * 8 * 256 * 256;
  constexpr double embedding = 8 * 256;
  // Rank 2 is in the middle stage, which has two layers and three micro-batches.
  const std::string middle = "train:layers=6,hidden=256,sequence=64,pipeline=3,tensor=2,batch=3";
  EXPECT_EQ(buffers_of(middle, tensor, allreduce, 2), 2 * 3 * 4 * activation);
  EXPECT_EQ(buffers_of(middle + ",recompute=full", tensor, allreduce, 2), 2 * 3 * 6 * activation);
  EXPECT_EQ(buffers_of(middle + ",sequence_parallel=true", tensor, reduce_scatter_block, 2), 2 * 3 * 4 * activation);
  EXPECT_EQ(buffers_of(middle + ",sequence_parallel=true", tensor, allgather, 2), 2 * 3 * 6 * activation);

  EXPECT_EQ(buffers_of(small_model("data=4,batch=8"), first_stage_data, allreduce), 2 * (layers + embedding));
  const std::string sharded = small_model("data=4,batch=8,sharding=optimizer,gradient_bits=32");
  EXPECT_EQ(buffers_of(sharded, first_stage_data, reduce_scatter_block), 4 * (layers + embedding));
  EXPECT_EQ(buffers_of(sharded, first_stage_data, allgather), 2 * (layers + embedding));
  const std::string fsdp = small_model("data=4,batch=12,sharding=full");
  EXPECT_EQ(buffers_of(fsdp, first_stage_data, reduce_scatter_block), 3 * 2 * (layers + embedding));
  EXPECT_EQ(buffers_of(fsdp, first_stage_data, allgather), 3 * 2 * (2 * layers + embedding));

  const std::string experts = small_model("data=4,batch=4,tensor=2,experts=8,top_k=3");
  EXPECT_EQ(buffers_of(experts, expert, alltoall), 8 * 4 * 3 * activation);
  // In each direction attention sums A, and the experts top_k times that.
  EXPECT_EQ(
      buffers_of(experts, tensor, allreduce) - buffers_of(small_model("data=4,batch=4,tensor=2"), tensor, allreduce),
      8 * 2 * (3 - 1) * activation);
  EXPECT_EQ(buffers_of(experts + ",sequence_parallel=true", expert, alltoall), 8 * 4 * 3 * activation / 2);

  const MessageCount sent = train_on_a100(small_model("tensor=2,pipeline=4,interleave=2,batch=8")).p2p;
  EXPECT_EQ(sent.messages, 2 * 2 * 8 * (4 * 2 - 1));
  EXPECT_EQ(sent.bytes.real(), static_cast<double>(sent.messages) * activation / 2);
}

TEST(Training, TheBubbleIsThatOfTheInterleavedSchedule) {
  for (const auto& [stages, chunks, micro_batches] :
       {std::array{1, 1, 3}, {4, 1, 1}, {4, 1, 7}, {2, 4, 2}, {4, 2, 4}, {4, 2, 12}}) {
    const std::string text =
        small_model(fmt::format("pipeline={},interleave={},batch={}", stages, chunks, micro_batches));
    const Time length = training::PipelineSchedule(job_of(text)).length([](std::uint32_t, const training::Pass& pass) {
      return Time(pass.is_backward ? 2 : 1);
    });
    EXPECT_EQ(length, Time(3) * (chunks * micro_batches + stages - 1)) << text;

    // On so slow a GPU only the products count, and the simulated step is that of the schedule.
    const Result result = train_on_a100(text, {"gpu.teraflops=0.001"});
    const TrainingTimes times = training_times_of(result);
    EXPECT_NEAR(times.bubble.real() / times.compute.real(), (stages - 1.0) / (chunks * micro_batches), 0.01) << text;
    EXPECT_LT(times.exposed.real(), 0.002 * result.time.real()) << text;
  }
}

TEST(Training, EveryLayoutEndsAndHasOneDigest) {
  Random random(1, for_workload, 0);
  for (int trial = 0; trial < 60; ++trial) {
    const std::string text = random_layout(random);
    SCOPED_TRACE(text);
    // With MPI, every message waits for its receiver.
    const bool uses_mpi = trial % 3 == 0;
    MachineOptions machine{
        "example-fat-tree", {"gpu={count: 4, teraflops: 1}", "node.cores=4"}, uses_mpi ? "ideal" : "nccl"};
    if (uses_mpi) machine.assignments.emplace_back("mpi.eager_limit=0");
    const Result result = train_on(text, machine);
    EXPECT_EQ(result.unreceived.count.messages, 0);
    EXPECT_EQ(train_on(text, machine, {make_heap_engine}).digest, result.digest);
    EXPECT_EQ(train_on(text, machine, {.threads = 2, .least_nodes_a_thread = 1}).digest, result.digest);
    EXPECT_GE(result.time + nanoseconds(1), time_without_communication(*result.placed));
    const TrainingTimes times = training_times_of(result);
    const auto& kinds = times.exposed_by_kind;
    EXPECT_NEAR(std::accumulate(kinds.begin(), kinds.end(), Time()).real(), times.exposed.real(), 4);

    // A step's declared length is what the hybrid model skips by.
    const auto looped = load_workload(text + ",iterations=8");
    const auto stream = looped->open();
    for (RankId rank = 0; rank < looped->info().ranks; ++rank) {
      std::int64_t count = 0;
      for (Operation call; stream->next(rank, call);) ++count;
      ASSERT_EQ(count, std::int64_t{8} * looped->loops().at(0).by_rank[rank].length);
    }
  }
}

TEST(Training, ExposedTimeGoesToTheKindThatCausesIt) {
  const std::string model = "train:layers=4,hidden=1024,sequence=512,vocabulary=1024,";
  const std::array layouts{"tensor=16,batch=1", "data=16,experts=16,top_k=8,micro_batch=16,ffn=64", "data=16",
                           "tensor=8,pipeline=2,batch=1,micro_batch=1"};
  for (std::size_t kind = 0; kind < layouts.size(); ++kind) {
    const auto times_at = [&](const std::string& rate) {
      return training_times_of(train_on_a100(model + layouts.at(kind), {"links.bandwidth=" + rate}));
    };
    const TrainingTimes fast = times_at("200Gb/s");
    const TrainingTimes slow = times_at("5Gb/s");
    EXPECT_EQ(slow.bubble, fast.bubble);
    EXPECT_GT((slow.exposed_by_kind.at(kind) - fast.exposed_by_kind.at(kind)).real(),
              0.8 * (slow.exposed - fast.exposed).real())
        << layouts.at(kind);
  }
}

TEST(Training, ComputingHidesTheDataGroupsTraffic) {
  for (const std::string sharding : {"none", "optimizer", "full"}) {
    const std::string text = "train:layers=16,hidden=2048,vocabulary=1024,micro_batch=2,data=8,sharding=" + sharding;
    EXPECT_LT(training_times_of(train_on_a100(text)).exposed * 2,
              training_times_of(train_on_a100(text + ",overlap=false")).exposed)
        << sharding;
  }
}

TEST(Training, TheHybridModelSkipsSteps) {
  const std::string text =
      small_model("tensor=2,pipeline=2,interleave=2,data=4,batch=8,sharding=optimizer,iterations=");
  const Result few = train_on_a100(text + "6");
  const Result many = train_on_a100(text + "60000");
  EXPECT_GT(many.shortcuts.skipped_iterations, 50000);
  EXPECT_NEAR(many.time.real() / few.time.real(), 10000, 200);
  EXPECT_EQ(many.p2p.messages, few.p2p.messages * 10000);
  EXPECT_NEAR(training_times_of(many).exposed_by_kind[0].real() / training_times_of(few).exposed_by_kind[0].real(),
              10000, 500);
}

TEST(Training, MemoryFollowsThePublishedFormulas) {
  const auto memory_of = [](const std::string& options) {
    return gpu_memory_of(job_of("train:layers=96,hidden=12288,tensor=8,pipeline=8,batch=64,data=4," + options));
  };
  // The first stage keeps as much as all 96 layers make of one micro-batch (Korthikanti et al., 2022).
  constexpr double unit = 96.0 * 2048 * 12288;
  EXPECT_NEAR(memory_of("").activations.real() / unit, 10 + 24.0 / 8 + 5.0 * 96 * 2048 / 12288 / 8, 0.1);
  EXPECT_NEAR(memory_of("sequence_parallel=true,flash_attention=true").activations.real() / unit, 34.0 / 8, 0.1);
  EXPECT_NEAR(memory_of("recompute=full").activations.real() / unit, 2, 0.4);
  const double parameters = (12.0 * 12 * 12288 + 51200) * 12288 / 8;
  EXPECT_EQ(memory_of("").weights.real(), 4 * parameters);
  EXPECT_EQ(memory_of("").optimizer.real(), 12 * parameters);
  EXPECT_EQ(memory_of("sharding=optimizer").optimizer.real(), 3 * parameters);
  EXPECT_LT(memory_of("sharding=full").weights.real(), 2 * parameters);
}

TEST(Training, AMachineThatCannotRunItSaysWhy) {
  const auto refusal = [](const std::string& text) { return error_of([&] { train_on_a100(text); }); };
  const std::string gpt3 = "train:layers=96,hidden=12288,tensor=8,";
  EXPECT_EQ(lacks(refusal(gpt3 + "data=2,recompute=full"), {"does not fit", "80 GiB", "sharding=optimizer"}), "");
  EXPECT_EQ(lacks(refusal(gpt3 + "pipeline=8,batch=64"), {"does not fit", "recompute=selective"}), "");
  EXPECT_EQ(lacks(error_of([] { train_on("train", {"example-torus", {"gpu.count=1"}}); }), {"gpu.teraflops"}), "");
  Scenario crowded{config_of({"dgx-a100"}), load_workload("train:data=16"), {16}};
  EXPECT_EQ(lacks(error_of([&] { simulate(place(crowded), {}); }), {"a GPU of its own", "--ppn"}), "");
}

TEST(Training, OptionsMustFitEachOther) {
  EXPECT_EQ(load_workload("train:tensor=2,pipeline=3,data=5")->info().ranks, 30U);
  EXPECT_EQ(job_of("train:ranks=48,tensor=4,pipeline=2").degrees.data, 6U);
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"ranks=12,tensor=8", "ranks: 12 is not a multiple of tensor x pipeline"},
      {"ranks=12,data=8", "leave out ranks or data"},
      {"tensor=4096,pipeline=4096,data=2", "limit"},
      {"tensor=3", "hidden: 2048 is not a multiple of tensor"},
      {"heads=4,tensor=8", "heads: 4"},
      {"heads=24", "multiple of heads"},
      {"kv_heads=3", "does not divide"},
      {"kv_heads=2,tensor=4", "kv_heads: 2"},
      {"ffn=1001,tensor=2", "ffn: 1001"},
      {"sequence=1001,tensor=2,sequence_parallel=true", "sequence: 1001"},
      {"interleave=2", "needs a pipeline"},
      {"pipeline=5", "layers: 24 is not a multiple of pipeline"},
      {"pipeline=4,interleave=4", "pipeline x interleave"},
      {"pipeline=4,interleave=2,batch=6", "a multiple of its 4 stages"},
      {"batch=6,data=2,micro_batch=2", "data x micro_batch"},
      {"batch=100000000", "limit"},
      {"top_k=2", "more than experts"},
      {"experts=8,data=4,expert_parallel=8", "must divide both"},
      {"hidden=1048576,data=2", "passes the limit"},
      {"tenser=3,ranks=7", "tensor"}};
  for (const auto& mistake : mistakes)
    EXPECT_EQ(lacks(error_of([&] { load_workload("train:" + mistake.first); }), {mistake.second}), "");
}

// Korthikanti et al., 2022: GPT with 22 and 175 billion parameters, on DGX A100.
TEST(Training, PublishedStepsAreMetWithinATenth) {
  const std::string smaller = "train:layers=48,hidden=6144,tensor=8,batch=4,micro_batch=4,";
  const std::string larger = "train:layers=96,hidden=12288,tensor=8,pipeline=8,interleave=3,batch=64,";
  const std::string selective = "recompute=selective,sequence_parallel=true";
  for (const auto& [text, published_s] : {std::pair{smaller + "recompute=full", 1.42},
                                          {smaller + selective, 1.10},
                                          {larger + "recompute=full", 18.13},
                                          {larger + selective, 13.75}})
    EXPECT_NEAR(to_seconds(train_on_a100(text).time) / published_s, 1, 0.1) << text;
  const PlacedScenario placed = place({config_of({"dgx-a100"}), load_workload(larger + selective)});
  EXPECT_NEAR(mfu_of(placed, from_seconds(13.75)), 0.514, 0.001);
}

}  // namespace
}  // namespace fabrisim
