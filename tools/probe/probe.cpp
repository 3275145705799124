// fabrisim-probe: an MPI benchmark that users run on their own machine, as input for `fabrisim calibrate`. It times
// ping-pongs at each distance within a node and between two nodes, streams, a ring exchange and collectives, and prints
// a tidy table. Unlike most benchmarks it sends data that has just been written, as programs do, so caches cannot hide
// the copies.

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <set>
#include <thread>

#include "layout.hpp"

namespace {

constexpr int most_bytes = 1 << 22;
/// Of one rank's buffers in an allgather or an alltoall.
constexpr int most_in_all = 1 << 24;
/// As in OSU's streams.
constexpr int window = 64;
constexpr double seconds_a_point = 0.05;
/// A curve ends with the first size that takes this long.
constexpr double longest_s = 0.1;

/// Ranks that take no part sleep, so that they leave the cores and the memory to those that do.
void rest_until_all_are_here() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE))
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// Some of the ranks, equally many on each of their nodes, and what they measure.
class Group {
 public:
  Group(MPI_Comm communicator, int nodes, std::string distance)
      : communicator_(communicator), nodes_(nodes), distance_(std::move(distance)) {
    MPI_Comm_rank(communicator, &rank_);
    MPI_Comm_size(communicator, &size_);
  }

  void ping_pong() {
    constexpr int round_trips = 4;
    const int twin = 1 - rank_;
    print_curve("pingpong-free", 2 * round_trips, most_bytes, [&](int bytes) {
      for (int trip = 0; trip < round_trips; ++trip) {
        if (rank_ == 0) MPI_Send(in_.data(), bytes, MPI_BYTE, twin, 0, communicator_);
        MPI_Recv(in_.data(), bytes, MPI_BYTE, twin, 0, communicator_, MPI_STATUS_IGNORE);
        if (rank_ == 1) MPI_Send(in_.data(), bytes, MPI_BYTE, twin, 0, communicator_);
      }
    });
  }

  /// Each rank of the first half sends a window to its twin in the second, which answers it.
  void stream() {
    const int pairs = size_ / 2;
    const int twin = (rank_ + pairs) % size_;
    std::vector<MPI_Request> requests(window);
    print_curve("bandwidth", window * pairs, most_in_all / window / 16, [&](int bytes) {
      char* place = in_.data();
      for (MPI_Request& request : requests) {
        if (rank_ < pairs) MPI_Isend(place, bytes, MPI_BYTE, twin, 0, communicator_, &request);
        if (rank_ >= pairs) MPI_Irecv(place, bytes, MPI_BYTE, twin, 0, communicator_, &request);
        place += bytes;
      }
      MPI_Waitall(window, requests.data(), MPI_STATUSES_IGNORE);
      if (rank_ < pairs) MPI_Recv(out_.data(), 4, MPI_BYTE, twin, 1, communicator_, MPI_STATUS_IGNORE);
      if (rank_ >= pairs) MPI_Send(out_.data(), 4, MPI_BYTE, twin, 1, communicator_);
    });
  }

  void exchanges() {
    constexpr int rounds = 4;
    print_curve("sendrecv", rounds, most_bytes, [&](int bytes) {
      for (int round = 0; round < rounds; ++round, in_.swap(out_)) {
        MPI_Sendrecv(out_.data(), bytes, MPI_BYTE, (rank_ + 1) % size_, 0, in_.data(), bytes, MPI_BYTE,
                     (rank_ + size_ - 1) % size_, 0, communicator_, MPI_STATUS_IGNORE);
      }
    });
    print_curve("allreduce", 1, most_bytes, [&](int bytes) {
      MPI_Allreduce(out_.data(), in_.data(), bytes / 4, MPI_FLOAT, MPI_MAX, communicator_);
      in_.swap(out_);
    });
    print_curve("allgather", 1, most_in_all / size_ / 4, [&](int bytes) {
      MPI_Allgather(out_.data(), bytes, MPI_BYTE, in_.data(), bytes, MPI_BYTE, communicator_);
      in_.swap(out_);
    });
    print_curve("alltoall", 1, most_in_all / size_ / 4, [&](int bytes) {
      MPI_Alltoall(out_.data(), bytes, MPI_BYTE, in_.data(), bytes, MPI_BYTE, communicator_);
      in_.swap(out_);
    });
  }

 private:
  /// The slowest rank's seconds in each of so many calls, in ascending order.
  std::vector<double> times_of(int calls, const std::function<void()>& call) const {
    std::vector<double> times(static_cast<std::size_t>(calls));
    for (double& seconds : times) {
      MPI_Barrier(communicator_);
      const double start = MPI_Wtime();
      call();
      seconds = MPI_Wtime() - start;
    }
    MPI_Allreduce(MPI_IN_PLACE, times.data(), calls, MPI_DOUBLE, MPI_MAX, communicator_);
    std::sort(times.begin(), times.end());
    return times;
  }

  /// A call's time is divided by `shares`.
  void print_curve(const char* benchmark, int shares, int most, const std::function<void(int)>& call) const {
    double median_s = 0;
    for (int bytes = 4; bytes <= most && median_s < longest_s; bytes *= 2) {
      const double first_s = times_of(3, [&] { call(bytes); }).front();
      const std::vector<double> times =
          times_of(static_cast<int>(std::clamp(seconds_a_point / (first_s + 1e-6), 5.0, 400.0)), [&] { call(bytes); });
      const auto quartile = [&](std::size_t number) { return times[number * (times.size() - 1) / 4]; };
      median_s = quartile(2);
      if (rank_ != 0) continue;
      std::printf("probe,%s,%d,%d,%s,%d,median-of-slowest,%.4g,us,%.3f,%.4g\n", benchmark, nodes_, size_ / nodes_,
                  distance_.c_str(), bytes, 1e6 * median_s / shares, (quartile(3) - quartile(1)) / median_s,
                  1e6 * times.front() / shares);
    }
  }

  MPI_Comm communicator_;
  int nodes_;
  std::string distance_;
  int rank_ = 0;
  int size_ = 0;
  std::vector<char> out_ = std::vector<char>(most_in_all);
  std::vector<char> in_ = std::vector<char>(most_in_all);
};

/// Every rank calls it alike. `members` are ranks of the job, node by node.
void measure(const std::vector<int>& members, int nodes, const std::string& distance, void (Group::*benchmarks)()) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto place = std::find(members.begin(), members.end(), rank);
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, place == members.end() ? MPI_UNDEFINED : 0, static_cast<int>(place - members.begin()),
                 &communicator);
  if (communicator != MPI_COMM_NULL) {
    Group group(communicator, nodes, distance);
    (group.*benchmarks)();
    MPI_Comm_free(&communicator);
  }
  static_cast<void>(std::fflush(stdout));
  rest_until_all_are_here();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const probe::Layout layout;
  if (rank == 0) {
    layout.print();
    std::printf("set,benchmark,nodes,ranks_per_node,distance,bytes,statistic,value,unit,spread,minimum\n");
  }
  const int nodes = layout.nodes();
  const int most = layout.ranks_per_node();
  // Rank 0 is in every group, and prints for it.
  for (const auto& [distance, other] : layout.distances()) measure({0, other}, 1, distance, &Group::ping_pong);
  if (nodes > 1) measure(layout.ranks(2, 1), 2, "unknown", &Group::ping_pong);
  for (const int pairs : std::set{1, most}) {
    if (nodes > 1) measure(layout.ranks(2, pairs), 2, "unknown", &Group::stream);
  }
  // Larger jobs show the noise, and the largest is held out to judge the fit.
  for (const int used : std::set{1, std::min(nodes, 2), (nodes + 1) / 2, nodes}) {
    for (const int each : std::set{1, most}) {
      if (used * each > 1) measure(layout.ranks(used, each), used, "unknown", &Group::exchanges);
    }
  }
  return MPI_Finalize();
}
