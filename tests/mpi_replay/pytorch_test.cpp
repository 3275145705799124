#include <gtest/gtest.h>

#include <protozero/buffer_string.hpp>
#include <protozero/pbf_writer.hpp>
#include <set>

#include "mpi_replay/trace/collective_uses.hpp"
#include "support/shell.hpp"

namespace fabrisim {
namespace {

std::string gzipped(const std::string& text) {
  const Folder folder;
  folder.write("t", text);
  shell(folder, "gzip -n t");
  return read_file(folder.path("t.gz"));
}

/// A plain system whose nodes have a GPU each.
System gpu_system() { return plain_system(one_switch, {"gpu.count=1"}); }

/// One rank's Kineto file. Times are microseconds, and a launch takes none.
class KinetoFile {
 public:
  KinetoFile(int rank, int ranks, std::int64_t clock = 0) : rank_(rank), ranks_(ranks), clock_(clock) {}

  KinetoFile& host(int start, int end, const std::string& name = "aten::mm", const std::string& arguments = "") {
    return add("cpu_op", name, start, end, arguments);
  }
  KinetoFile& call(const std::string& name, int start, int end) {
    return add("cuda_runtime", name, start, end, fmt::format(R"("correlation": {})", ++correlation_));
  }
  KinetoFile& kernel(int launch, int stream, int start, int end, const std::string& name = "gemm",
                     const std::string& arguments = "") {
    call("cudaLaunchKernel", launch, launch);
    return add("kernel", name, start, end,
               fmt::format(R"({}"stream": {}, "correlation": {})", arguments, stream, correlation_));
  }
  /// Of `bytes` on the stream 20, in the default group unless `more` names another.
  KinetoFile& nccl(const std::string& name, int bytes, int launch, int start, int end, const std::string& more = "") {
    return kernel(launch, 20, start, end, "ncclDevKernel_Generic(args)", described(name, bytes, more) + ", ");
  }
  [[nodiscard]] std::string described(const std::string& name, int bytes, const std::string& more = "") const {
    return fmt::format(R"("Collective name": "{}", "In msg nelems": {}, "dtype": "BFloat16", "Process Group Name": "0",
                          "Group size": {}, "In split size": "[]"{})",
                       name, bytes / 2, ranks_, more.empty() ? "" : ", " + more);
  }
  /// What `enable_cuda_sync_events` adds to the last call, which awaits the event of the call before it.
  KinetoFile& names_streams(int waiting, int awaited) {
    return add("cuda_sync", "Stream Wait Event", 0, 0,
               fmt::format(R"("stream": {}, "wait_on_stream": {}, "wait_on_cuda_event_record_corr_id": {},
                              "correlation": {})",
                           waiting, awaited, correlation_ - 1, correlation_));
  }

  [[nodiscard]] std::string text() const {
    return fmt::format(R"({{"distributedInfo": {{"rank": {}, "world_size": {}}}, "traceEvents": [{}{{"ph": "M"}}]}})",
                       rank_, ranks_, events_);
  }
  void write(const Folder& folder) const { folder.write(fmt::format("r{}.pt.trace.json", rank_), text()); }

 private:
  // Each goes in front, since real files are not in order either.
  KinetoFile& add(std::string_view category, const std::string& name, int start, int end,
                  const std::string& arguments) {
    events_ =
        fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "tid": 1, "ts": {}.001, "dur": {}, "args": {{{}}}}},
                          {})",
                    category, name, 1'700'000'000'000'000 + clock_ + start, end - start, arguments, events_);
    return *this;
  }

  int rank_;
  int ranks_;
  std::int64_t clock_;
  int correlation_ = 0;
  std::string events_;
};

std::unique_ptr<Workload> kineto_job(int ranks, const std::function<void(KinetoFile&, int)>& fill) {
  const Folder folder;
  for (int rank = 0; rank < ranks; ++rank) {
    KinetoFile file(rank, ranks);
    fill(file, rank);
    file.write(folder);
  }
  return load_workload(folder.path());
}

Time time_on_gpus(const Workload& trace) { return run_on(gpu_system(), trace).time; }

/// Of an allreduce between two ranks that do nothing else.
Time bare_allreduce(int bytes) {
  return time_on_gpus(*kineto_job(2, [&](KinetoFile& file, int) { file.nccl("allreduce", bytes, 0, 0, 1); }));
}

bool approximates(const Workload& trace, const std::string& words) {
  return std::ranges::any_of(trace.info().approximations,
                             [&](const std::string& sentence) { return lacks(sentence, {words}).empty(); });
}

std::vector<CollectiveCall> graph_collectives(const Workload& trace, RankId rank) {
  std::vector<CollectiveCall> calls;
  const auto stream = trace.open();
  for (Operation operation; stream->next(rank, operation); stream->complete(rank, operation.request)) {
    if (operation.kind == OpKind::collective)
      calls.push_back(stream->collective_call(operation, trace.info().communicators[operation.communicator]));
  }
  return calls;
}

TEST(Kineto, StreamsOverlapEachOtherAndTheHost) {
  const auto trace = kineto_job(1, [](KinetoFile& file, int) {
    file.host(0, 50).kernel(10, 7, 10, 110).kernel(20, 7, 110, 310).kernel(30, 8, 30, 230);
  });
  const Result result = run_on(gpu_system(), *trace);
  EXPECT_EQ(result.time, microseconds(310));
  EXPECT_EQ(result.ranks[0].compute, result.time);
  EXPECT_EQ(result.last.path.spent(Cause::compute), result.time);
  EXPECT_EQ(trace->info().recorded.longest, result.time);
}

TEST(Kineto, WaitingInsideACollectiveAndForItIsLeftOut) {
  for (const int recorded_end : {210, 90'000}) {
    const auto trace = kineto_job(2, [&](KinetoFile& file, int rank) {
      file.host(0, 1).nccl("allreduce", 8000, 100 + 100 * rank, 100 + 100 * rank, recorded_end);
      file.call("cudaDeviceSynchronize", 200, recorded_end + 5).host(recorded_end + 5, recorded_end + 40);
    });
    const Result result = run_on(gpu_system(), *trace);
    EXPECT_NEAR(result.time.real(), (microseconds(240) + bare_allreduce(8000)).real(), bare_allreduce(8000).real() / 2);
    EXPECT_EQ(result.ranks[0].compute, microseconds(240));
  }
}

TEST(Kineto, ComputingOverlapsACollectiveUntilItWaitsForIt) {
  const auto step = [](int bytes, bool waits) {
    return time_on_gpus(*kineto_job(2, [&](KinetoFile& file, int) {
      file.kernel(0, 7, 0, 100).nccl("allreduce", bytes, 1, 100, 150).kernel(2, 7, 100, 400);
      if (waits) file.call("cudaStreamWaitEvent", 3, 3);
      file.kernel(4, 7, 400, 450);
    }));
  };
  EXPECT_EQ(step(8000, true), microseconds(450));
  EXPECT_EQ(step(1'000'000, true), microseconds(150) + bare_allreduce(1'000'000));
  EXPECT_EQ(step(1'000'000, false), microseconds(100) + bare_allreduce(1'000'000));
}

TEST(Kineto, AWaitOutlastsWorkOnOtherStreams) {
  const auto trace = kineto_job(2, [](KinetoFile& file, int) {
    file.kernel(0, 7, 0, 100).nccl("allreduce", 1'000'000, 1, 100, 150).kernel(2, 7, 100, 400);
    file.call("cudaStreamWaitEvent", 3, 3).kernel(4, 9, 4, 8).kernel(5, 7, 400, 450);
  });
  EXPECT_EQ(time_on_gpus(*trace), microseconds(150) + bare_allreduce(1'000'000));
}

TEST(Kineto, SyncEventsNameWhatAStreamWaitsFor) {
  const auto trace = kineto_job(2, [](KinetoFile& file, int) {
    file.nccl("allreduce", 1'000'000, 0, 0, 5).call("cudaEventRecord", 1, 1);
    file.call("cudaStreamWaitEvent", 2, 2).names_streams(9, 20).call("cudaEventRecord", 3, 3);
    file.call("cudaStreamWaitEvent", 4, 4).names_streams(8, 9).kernel(10, 7, 10, 510).kernel(11, 8, 11, 81);
  });
  EXPECT_EQ(time_on_gpus(*trace), bare_allreduce(1'000'000) + microseconds(70));
  EXPECT_FALSE(approximates(*trace, "name no stream"));
}

TEST(Kineto, OldFilesGiveSizesOnTheHost) {
  const auto old_job = [](const std::string& shapes) {
    return kineto_job(2, [&](KinetoFile& file, int) {
      file.host(0, 9, "nccl:_all_gather_base", shapes).kernel(5, 20, 10, 30, "ncclKernel_AllGather_RING_LL(x)");
    });
  };
  const auto trace = old_job(R"("Input Dims": [[10, 30], [7]], "Input type": ["c10::Half", "float"])");
  EXPECT_EQ(graph_collectives(*trace, 1).at(0).bytes, Bytes(600));
  EXPECT_TRUE(approximates(*trace, "names no process groups"));
  EXPECT_EQ(lacks(old_job("")->info().incomplete.at("allgather").reason, {"record_shapes"}), "");
}

TEST(Kineto, GroupsRootsAndSplitsAreKept) {
  const auto trace = kineto_job(4, [](KinetoFile& file, int rank) {
    file.nccl("broadcast", 100 + 100 * (rank % 2), 0, 0, 9,
              fmt::format(R"("Process Group Name": "{0}0", "Group size": 2, "Process Group Ranks": "[{0}, {1}]",
                             "Rank": 1)",
                          rank % 2, rank % 2 + 2));
    file.nccl("all_to_allv", 200 * (rank + 1), 1, 9, 19, R"("In split size": "[1, 2, 3, 4]")");
    file.nccl("_reduce_scatter_base", 800, 2, 19, 29);
  });
  EXPECT_TRUE(trace->info().incomplete.empty());
  const std::vector<CollectiveCall> calls = graph_collectives(*trace, 3);
  ASSERT_EQ(calls.size(), 3);
  EXPECT_EQ(std::tuple(calls[0].size, calls[0].me, calls[0].root, calls[0].bytes), std::tuple(2, 1, 1, Bytes(200)));
  EXPECT_EQ(calls[1].sizes, (std::vector{Bytes(80), Bytes(160), Bytes(240), Bytes(320)}));
  EXPECT_EQ(calls[1].receive_sizes, (std::vector{Bytes(80), Bytes(160), Bytes(240), Bytes(320)}));
  EXPECT_EQ(graph_collectives(*trace, 0)[1].receive_sizes, (std::vector{Bytes(20), Bytes(40), Bytes(60), Bytes(80)}));
  EXPECT_EQ(calls[2].bytes, Bytes(200));
  EXPECT_EQ(trace->info().collectives.at("alltoall"), 4);
  EXPECT_EQ(collective_uses(*trace).uses.size(), 4);
  EXPECT_EQ(run_on(gpu_system(), *trace).unreceived.count.messages, 0);
}

TEST(Kineto, ABatchOfSendsAndReceivesSharesOneKernel) {
  const auto trace = kineto_job(2, [](KinetoFile& file, int rank) {
    file.host(0, 1, "record_param_comms", file.described("recv", 5000, fmt::format(R"("Src Rank": {})", 1 - rank)));
    file.host(2, 3, "record_param_comms", file.described("send", 5000, fmt::format(R"("Dst Rank": {})", 1 - rank)));
    file.host(4, 6, "nccl:coalesced").kernel(5, 20, 5, 900, "ncclDevKernel_SendRecv(x)");
  });
  EXPECT_TRUE(trace->info().incomplete.empty());
  const Result result = run_on(gpu_system(), *trace);
  EXPECT_EQ(result.p2p.bytes, Bytes(10'000));
  EXPECT_LT(result.time, microseconds(100));
}

TEST(Kineto, RanksStartAsFarApartAsTheyDidWhateverTheirClocksSay) {
  const auto time_with = [](std::int64_t clock) {
    const Folder folder;
    KinetoFile(0, 2).host(0, 1).nccl("allreduce", 8, 0, 0, 510).write(folder);
    KinetoFile(1, 2, clock).host(500, 501).nccl("allreduce", 8, 500, 500, 510).write(folder);
    return time_on_gpus(*load_workload(folder.path()));
  };
  EXPECT_GT(time_with(0), microseconds(500));
  for (const std::int64_t clock : {-300, 7, 70'000}) EXPECT_EQ(time_with(clock), time_with(0)) << clock;
}

TEST(Kineto, WhatPartnersDoNotConfirmKeepsItsRecordedTime) {
  const Folder folder;
  KinetoFile(0, 2).kernel(0, 7, 0, 100).nccl("allreduce", 8, 1, 100, 700).write(folder);
  const auto alone = load_workload(folder.path());
  EXPECT_EQ(lacks(error_of([&] { time_on_gpus(*alone); }), {"allreduce", "no file for rank 1"}), "");
  const Result result = run_on(gpu_system(), *alone, {}, true);
  EXPECT_EQ(result.time, microseconds(700));
  EXPECT_EQ(result.ranks[0].compute, microseconds(100));
  EXPECT_EQ(result.ranks[0].recorded, microseconds(600));

  KinetoFile(1, 2).nccl("allreduce", 16, 1, 100, 700).host(1, 2, "gloo:barrier").write(folder);
  const auto both = load_workload(folder.path("r1.pt.trace.json"));
  EXPECT_EQ(lacks(both->info().incomplete.at("allreduce").reason, {"same sizes"}), "");
  EXPECT_TRUE(both->info().incomplete.contains("gloo:barrier"));
}

TEST(Kineto, ThreadsChangeNothing) {
  const auto trace = kineto_job(8, [](KinetoFile& file, int rank) {
    for (int start = 0; start < 500; start += 100) {
      file.kernel(start, 7, start, start + 10 * rank).kernel(start, 8, start, start + 10 * rank);
      file.nccl("allreduce", 40'000, start + 1, start + 80, start + 90);
    }
  });
  EXPECT_EQ(run_on(gpu_system(), *trace, {.threads = 3, .least_nodes_a_thread = 1}).digest,
            run_on(gpu_system(), *trace).digest);
}

TEST(Kineto, CommandsWorkOrRefuseClearly) {
  const Folder folder;
  for (const int rank : {0, 1})
    KinetoFile(rank, 2).kernel(0, 7, 0, 100).nccl("allreduce", 8000, 1, 100, 700).write(folder);
  for (const char* const command : {"inspect .", "explain . --on dgx-a100", "validate . --on dgx-a100",
                                    "run . --on dgx-a100 --out out --perfetto out.perfetto"}) {
    const Outcome outcome = shell(folder, std::string("fabrisim ") + command);
    EXPECT_EQ(outcome.status, 0) << command << outcome.err;
  }
  EXPECT_EQ(lacks(shell(folder, "fabrisim scale . -o m.yaml").err, {"graph of dependencies"}), "");
  EXPECT_EQ(lacks(shell(folder, "fabrisim export . --on dgx-a100 --out e").err, {"cannot hold"}), "");
}

struct ChakraSpec {
  int id = 0;
  int type = 4;
  int duration_us = 0;
  std::vector<std::uint64_t> needs{};
  std::map<std::string, std::int64_t> numbers{};
  std::string group{};
  std::string name{};
  std::string inputs{};
};

std::string chakra_file(const std::vector<ChakraSpec>& nodes) {
  std::string file =
      "\x07\x0a\x05"
      "0.0.4";
  for (const ChakraSpec& node : nodes) {
    std::string message;
    protozero::pbf_writer writer(message);
    writer.add_int32(1, node.id);
    writer.add_string(2, node.name);
    writer.add_int32(3, node.type);
    writer.add_packed_uint64(5, node.needs.begin(), node.needs.end());
    writer.add_int32(7, node.duration_us);
    protozero::pbf_writer(writer, 8).add_string(1, node.inputs);
    for (const auto& [name, number] : node.numbers) {
      protozero::pbf_writer attribute(writer, 10);
      attribute.add_string(1, name);
      attribute.add_int64(9, number);
    }
    if (!node.group.empty()) {
      protozero::pbf_writer attribute(writer, 10);
      attribute.add_string(1, "pg_name");
      attribute.add_string(29, node.group);
    }
    protozero::add_varint_to_buffer(&file, message.size());
    file += message;
  }
  return file;
}

std::unique_ptr<Workload> chakra_job(int ranks, const std::function<std::vector<ChakraSpec>(int)>& nodes_of) {
  const Folder folder;
  for (int rank = 0; rank < ranks; ++rank) folder.write(fmt::format("job2.{}.et", rank), chakra_file(nodes_of(rank)));
  return load_workload(folder.path());
}

ChakraSpec chakra_allreduce(int id, int bytes, std::vector<std::uint64_t> needs = {}, std::string group = "") {
  return {id, 7, 99'999, std::move(needs), {{"comm_type", 0}, {"comm_size", bytes}}, std::move(group)};
}

TEST(Chakra, DependenciesOrderTheNodesAndARecordedCollectiveIsTimedAgain) {
  const auto trace = chakra_job(2, [](int) {
    return std::vector<ChakraSpec>{{1, 4, 30, {2}}, chakra_allreduce(2, 500'000, {3}), {3, 4, 100}, {4, 4, 200, {3}}};
  });
  EXPECT_EQ(time_on_gpus(*trace), microseconds(130) + bare_allreduce(500'000));
}

TEST(Chakra, NodesTakeTurnsOnTheirStreamOrElseOnTheOneGpu) {
  const auto time_with = [](const std::map<std::string, std::int64_t>& second) {
    return time_on_gpus(*chakra_job(1, [&](int) {
      return std::vector<ChakraSpec>{{1, 4, 100, {}, {{"stream", 7}}}, {2, 4, 150, {}, second}, {3, 4, 20}};
    }));
  };
  EXPECT_EQ(time_with({{"stream", 7}}), microseconds(250));
  EXPECT_EQ(time_with({{"stream", 8}}), microseconds(150));
  EXPECT_EQ(time_with({{"is_cpu_op", 1}}), microseconds(150));
  EXPECT_EQ(time_with({}), microseconds(170));
}

TEST(Chakra, NestedOperatorsCountOnce) {
  const auto on_host = [](int start) {
    return std::map<std::string, std::int64_t>{{"is_cpu_op", 1}, {"tid", 1}, {"rf_id", 1}, {"ts", start}};
  };
  const auto trace = chakra_job(1, [&](int) {
    return std::vector<ChakraSpec>{
        {1, 4, 100, {}, on_host(10)}, {2, 4, 60, {1}, on_host(20)}, {3, 7, 9, {2}, on_host(30)}};
  });
  EXPECT_EQ(time_on_gpus(*trace), microseconds(100));
}

TEST(Chakra, ANodeWithoutADurationTakesTheGpusTime) {
  const auto trace = chakra_job(1, [](int) {
    return std::vector<ChakraSpec>{{1, 4, 0, {}, {{"num_ops", 5'000'000'000}, {"tensor_size", 1'000'000}}}};
  });
  const System system = load_system({"dgx-a100"});
  EXPECT_EQ(run_on(system, *trace).time, system.machine.gpu.time_for(5e9, Bytes(1'000'000)));
}

TEST(Chakra, GroupsAreListedOrElseAreTheRanksThatNameThem) {
  const auto by_use =
      chakra_job(4, [](int rank) { return std::vector{chakra_allreduce(1, 8000, {}, rank < 2 ? "a" : "b")}; });
  EXPECT_EQ(time_on_gpus(*by_use), bare_allreduce(8000));
  const auto listed = chakra_job(2, [](int) {
    const std::string groups = R"(['[{"pg_name": "0", "ranks": [], "group_size": 3}]'])";
    return std::vector{{.id = 1, .type = 1, .name = "## process_group:init ##", .inputs = groups},
                       chakra_allreduce(2, 8, {}, "0")};
  });
  EXPECT_EQ(lacks(listed->info().incomplete.at("allreduce").reason, {"no file for rank 2"}), "");
}

TEST(Chakra, ASendNeedsItsPeerAndOneSize) {
  const auto job = [](bool names_peer, int more_received = 0) {
    return chakra_job(2, [&](int rank) {
      ChakraSpec node{1, 5 + rank, 50, {}, {{"comm_size", 700 + rank * more_received}}};
      if (names_peer) node.numbers[rank == 0 ? "comm_dst" : "comm_src"] = 1 - rank;
      return std::vector{node};
    });
  };
  EXPECT_EQ(run_on(gpu_system(), *job(true)).p2p.bytes, Bytes(700));
  EXPECT_EQ(job(false)->info().incomplete.size(), 2);
  EXPECT_EQ(job(true, 1)->info().incomplete.size(), 2);
}

TEST(PytorchFiles, GzipEqualsPlainAndEveryTruncationIsRefused) {
  // Each node needs the next, since the format marks no end.
  const std::map<std::string, std::string> samples{
      {"t.pt.trace.json", KinetoFile(0, 1).kernel(0, 7, 0, 100).nccl("allreduce", 8, 1, 100, 700).text()},
      {"t.0.et", chakra_file({{1, 4, 30, {2}}, chakra_allreduce(2, 8, {3}), {3, 4, 100}})}};
  for (const auto& [name, plain] : samples) {
    std::set<std::uint64_t> fingerprints;
    for (const auto& [ending, content] : {std::pair("", plain), std::pair(".gz", gzipped(plain))}) {
      const Folder folder;
      const std::string file = name + ending;
      fingerprints.insert(load_workload(folder.write(file, content))->fingerprint());
      for (std::size_t length = 0; length < content.size(); ++length) {
        const std::string path = folder.write(file, content.substr(0, length));
        ASSERT_EQ(lacks(error_of([&] { load_workload(path); }), {file}), "") << length;
      }
    }
    EXPECT_EQ(fingerprints.size(), 1);
  }
}

TEST(PytorchFiles, FaultsNameTheirCause) {
  const auto error = [](const std::string& name, const std::string& content) {
    const Folder folder;
    folder.write(name, content);
    return error_of([&] { load_workload(folder.path()); });
  };
  const std::string events = R"({"traceEvents": )";
  const std::vector<std::array<std::string, 3>> cases{
      {"t.json", events + std::string(100'000, '['), "64 levels"},
      {"t.json.gz", gzipped(events + '"' + std::string(17U << 20U, 'a')), "16 MiB"},
      {"t.json", events + "[\n\n{]", "line 3"},
      {"t.json", events + R"([{"ph": "X", "cat": "kernel", "ts": 1e30, "dur": 1}]})", "`ts`"},
      {"t.json", KinetoFile(0, 1).host(0, 5).text(), "ProfilerActivity.CUDA"},
      {"t.json", KinetoFile(0, 1).kernel(0, 7, 9, 5).text(), "`dur`"},
      {"t.json", KinetoFile(0, 2'000'000).kernel(0, 7, 0, 5).text(), "1,048,576"},
      {"t.json", KinetoFile(3, 2).kernel(0, 7, 0, 5).text(), "rank 3"},
      {"t.json", KinetoFile(0, 3).nccl("allreduce", 8, 0, 0, 5, R"("Process Group Ranks": "[1, 2]")").text(),
       "not in it"},
      {"t.json.gz", gzipped(R"({"schema": "1.0.1", "nodes": [{"id": 2, "rf_id": 0}]})"), "has no times"},
      {"t.0.et", "\xff\xff\xff\xff\x7f", "64 MiB"},
      {"t.0.et.gz", gzipped(std::string(1U << 20U, '\0')), "two nodes"},
      {"t.0.et", chakra_file({{1, 4, 1, {2}}, {2, 4, 1, {1}}}), "loop"},
      {"t.0.et", chakra_file({chakra_allreduce(1, -8)}), "comm_size"},
  };
  for (const auto& [name, content, words] : cases) EXPECT_EQ(lacks(error(name, content), {name, words}), "");
}

}  // namespace
}  // namespace fabrisim
