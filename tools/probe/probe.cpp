// fabrisim-probe: an MPI benchmark that users run on their own machine, as input for `fabrisim calibrate`. It times a
// ping-pong, a ring exchange and an allreduce, and prints them in the format of the Intel MPI Benchmarks. Unlike most
// benchmarks it sends data that has just been written, as programs do, so caches cannot hide the copies.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <vector>

namespace {

/// The median over batches of the mean over ranks, in microseconds a call.
double time_of(const std::function<void()>& call, int bytes, int ranks) {
  const int calls = std::clamp((1 << 22) / std::max(bytes, 1), 4, 200);
  std::vector<double> batches(9);
  for (double& seconds : batches) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < calls; ++i) call();
    seconds = MPI_Wtime() - start;
  }
  MPI_Allreduce(MPI_IN_PLACE, batches.data(), static_cast<int>(batches.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  std::sort(batches.begin(), batches.end());
  return 1e6 * batches[batches.size() / 2] / ranks / calls;
}

/// So that `calibrate` knows which ranks shared a node.
void print_hosts(int rank, int ranks) {
  using Name = std::array<char, MPI_MAX_PROCESSOR_NAME>;
  Name own{};
  int length = 0;
  MPI_Get_processor_name(own.data(), &length);
  std::vector<Name> all(rank == 0 ? static_cast<std::size_t>(ranks) : 0);
  MPI_Gather(own.data(), sizeof(Name), MPI_CHAR, all.data(), sizeof(Name), MPI_CHAR, 0, MPI_COMM_WORLD);
  if (rank == 0) std::printf("# fabrisim-probe\n");
  for (std::size_t i = 0; i < all.size(); ++i) std::printf("# rank %zu on %s\n", i, all[i].data());
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  print_hosts(rank, ranks);
  constexpr int most_bytes = 1 << 21;
  std::vector<float> out(most_bytes / 4);
  std::vector<float> in(most_bytes / 4);
  const int next = (rank + 1) % ranks;
  const int previous = (rank + ranks - 1) % ranks;

  const auto print_curve = [&](const char* name, double parts, const std::function<void(int)>& call) {
    if (rank == 0) std::printf("# Benchmarking %s\n# #processes = %d\n#bytes t_avg[usec]\n", name, ranks);
    for (int bytes = 4; bytes <= most_bytes; bytes *= 2) {
      const double time = time_of([&] { call(bytes); }, bytes, ranks) / parts;
      if (rank == 0) std::printf("%d %.3f\n", bytes, time);
    }
  };
  if (ranks == 2) {
    print_curve("PingPong", 2, [&](int bytes) {
      if (rank == 0) MPI_Send(in.data(), bytes, MPI_BYTE, next, 0, MPI_COMM_WORLD);
      MPI_Recv(in.data(), bytes, MPI_BYTE, next, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (rank == 1) MPI_Send(in.data(), bytes, MPI_BYTE, next, 0, MPI_COMM_WORLD);
    });
  }
  print_curve("Sendrecv", 1, [&](int bytes) {
    MPI_Sendrecv(out.data(), bytes, MPI_BYTE, next, 0, in.data(), bytes, MPI_BYTE, previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    in.swap(out);
  });
  print_curve("Allreduce", 1, [&](int bytes) {
    MPI_Allreduce(MPI_IN_PLACE, in.data(), bytes / 4, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  });
  return MPI_Finalize();
}
