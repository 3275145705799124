#include "mpi_replay/workloads/gpcnet.hpp"

#include <numeric>

namespace fabrisim::gpcnet {
namespace {

std::vector<Communicator> by_place_on_node(Size size) {
  std::vector<Communicator> communicators;
  for (std::uint32_t place = 0; place < size.ranks_per_node; ++place) {
    std::vector<RankId> members(size.nodes);
    for (std::uint32_t node = 0; node < size.nodes; ++node) members[node] = node * size.ranks_per_node + place;
    communicators.push_back(Communicator::of(std::move(members)));
  }
  return communicators;
}

class Canaries {
 public:
  Canaries(Size size, Time warm_up, std::uint64_t seed) : size_(size), warm_up_(warm_up) {
    for (std::uint32_t ring = 0; ring < rings * size.ranks_per_node; ++ring) {
      std::vector<std::uint32_t> order(size.nodes);
      std::iota(order.begin(), order.end(), 0);
      Random(seed, for_workload, ring).shuffle(order);
      auto& sides = sides_.emplace_back(size.nodes);
      for (std::uint32_t i = 0; i < size.nodes; ++i)
        sides[order[i]] = {order[(i + 1) % size.nodes], order[(i + size.nodes - 1) % size.nodes]};
    }
  }

  std::optional<Operation> operator()(RankId rank, std::int64_t index) const {
    for (const Test test : tests) {
      if (index-- == 0) {
        Operation barrier = take_part_in(Collective::barrier, rank, {});
        if (test == tests.front()) barrier.compute = warm_up_;
        return barrier;
      }
      const std::int64_t steps = 2 + 4 * messages(test) + (test == Test::latency ? 0 : 1);
      const std::int64_t count = iterations[static_cast<std::size_t>(test)];
      if (index >= steps * count) {
        index -= steps * count;
        continue;
      }
      if (index % steps == 0 || index % steps == steps - 1) return Operation{.kind = OpKind::mark};
      const auto ring = static_cast<std::uint32_t>(index / steps * rings / count);
      return step_of(test, rank, ring, static_cast<std::uint32_t>(index % steps - 1));
    }
    return std::nullopt;
  }

 private:
  static constexpr std::uint32_t rings = 6;

  /// To both sides together.
  static std::uint32_t messages(Test test) { return std::array{2U, 16U, 0U}[static_cast<std::size_t>(test)]; }

  [[nodiscard]] Operation step_of(Test test, RankId rank, std::uint32_t ring, std::uint32_t step) const {
    const std::uint32_t node = rank / size_.ranks_per_node;
    const std::uint32_t place = rank % size_.ranks_per_node;
    const std::uint32_t count = messages(test);
    if (step == 4 * count) {
      Operation collective =
          take_part_in(test == Test::allreduce ? Collective::allreduce : Collective::barrier, node, Bytes(8));
      collective.communicator = 1 + place;
      return collective;
    }
    if (step >= 2 * count) return wait_for(step - 2 * count + 1);
    const RankId peer = sides_[ring * size_.ranks_per_node + place][node][step % 2] * size_.ranks_per_node + place;
    if (step < count) return receive_from(peer, 0, step + 1);
    return send_to(peer, 0, test == Test::latency ? Bytes(8) : bandwidth_bytes / count, step + 1);
  }

  Size size_;
  Time warm_up_;
  std::vector<std::vector<std::array<std::uint32_t, 2>>> sides_;
};

constexpr Bytes congestor_bytes = kibibytes(4);
constexpr std::int64_t incast_rounds = 1 << 16;

/// Where a send waits for its acknowledgement, a few ranks need a window to load a NIC as GPCNeT's full nodes do. So
/// after the first sends, each waits for the oldest.
Operation incast_step(RankId target, std::int64_t index) {
  constexpr std::int64_t window = 32;
  const auto request = [](std::int64_t message) { return static_cast<RequestId>(1 + message % window); };
  if (index < window) return send_to(target, 0, congestor_bytes, request(index));
  if (index >= 2 * incast_rounds - window) return wait_for(request(index - incast_rounds));
  const RequestId oldest = request((index - window) / 2);
  return index % 2 == 0 ? wait_for(oldest) : send_to(target, 0, congestor_bytes, oldest);
}

}  // namespace

std::unique_ptr<Workload> make_congestor(Congestor kind, Size size) {
  const auto program = [kind, size](RankId rank, std::int64_t index) -> std::optional<Operation> {
    const std::uint32_t node = rank / size.ranks_per_node;
    const std::uint32_t others = size.nodes - 1;
    const auto on = [&](std::int64_t other) {
      return static_cast<RankId>(other % size.nodes) * size.ranks_per_node + rank % size.ranks_per_node;
    };
    if (kind == Congestor::alltoall) {
      const std::int64_t shift = 1 + index / 3;
      if (shift > others) return std::nullopt;
      return std::array{receive_from(on(node + size.nodes - shift), 0, 1),
                        send_to(on(node + shift), 0, congestor_bytes),
                        wait_for(1)}[static_cast<std::size_t>(index % 3)];
    }
    const bool inwards = kind != Congestor::get_broadcast;
    const std::int64_t rounds = inwards ? incast_rounds : 1;
    if (index >= 2 * rounds * (node == 0 ? others : 1)) return std::nullopt;
    if (node != 0 && inwards) return incast_step(on(0), index);
    if (node != 0) return index == 0 ? receive_from(on(0), 0, 1) : wait_for(1);
    const auto other = static_cast<RequestId>(1 + index % others);
    if (index / others % 2 == 1) return wait_for(other);
    return inwards ? receive_from(on(other), 0, other) : send_to(on(other), 0, congestor_bytes, other);
  };
  constexpr std::array names{"alltoall", "incast", "put incast", "get broadcast"};
  return make_program(names[static_cast<std::size_t>(kind)], size.nodes * size.ranks_per_node, program);
}

std::unique_ptr<Workload> make_canaries(Size size, Time warm_up, std::uint64_t seed) {
  return make_program("GPCNeT", size.nodes * size.ranks_per_node, Canaries(size, warm_up, seed),
                      by_place_on_node(size));
}

}  // namespace fabrisim::gpcnet
