#include <algorithm>

#include <algorithm>

#include "call.hpp"

namespace fabrisim::recorder {
namespace {

using Sizes = std::vector<std::uint64_t>;

/// Where the communicator is among the arguments. A root comes just before it, and a request just after.
constexpr std::array<std::size_t, create_handle> communicator_at{0, 4, 7, 8, 7, 8, 6, 7, 6, 8, 8, 5, 6, 5, 5, 5, 5};

bool is_predefined(MPI_Op operation) {
  const std::array<MPI_Op, 12> known{MPI_SUM, MPI_MAX, MPI_MIN,  MPI_PROD, MPI_LAND,   MPI_BAND,
                                     MPI_LOR, MPI_BOR, MPI_LXOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
  return std::find(known.begin(), known.end(), operation) != known.end();
}

class CollectiveCall {
 public:
  CollectiveCall(const Call& call, Code code)
      : call_(call), code_(code), communicator_(call.get<MPI_Comm>(communicator_at[code])) {
    PMPI_Comm_test_inter(communicator_, &between_groups_);
    PMPI_Comm_rank(communicator_, &me_);
    (between_groups_ != 0 ? PMPI_Comm_remote_size : PMPI_Comm_size)(communicator_, &peers_);
  }

  /// Its details, then the call itself.
  [[nodiscard]] Entries entries(Kind kind) const {
    Entries all;
    if (code_ == alltoallv || code_ == alltoallw) {
      const Sizes received = listed(5, peers_);
      for (const std::uint64_t bytes : in_place(0) ? received : listed(1, peers_))
        all.push_back(detail(Detail::bytes_to_peer, bytes));
      for (const std::uint64_t bytes : received) all.push_back(detail(Detail::bytes_from_peer, bytes));
    }
    if (code_ >= allreduce) {
      all.push_back(detail(Detail::element_bytes, bytes_of(1, call_.get<MPI_Datatype>(3))));
      if (!is_predefined(call_.get<MPI_Op>(4))) all.push_back(detail(Detail::user_operator));
    }
    all.push_back({kind, journal().communicator(communicator_),
                   root() < 0 ? nobody : static_cast<std::uint32_t>(root()), code_, own_block()});
    return all;
  }

  /// Counts at `first`, then displacements, then the type or types.
  [[nodiscard]] Sizes listed(std::size_t first, int length) const {
    Sizes sizes;
    for (int i = 0; i < length; ++i) {
      sizes.push_back(bytes_of(call_.get<int*>(first)[i], code_ == alltoallw ? call_.get<MPI_Datatype*>(first + 2)[i]
                                                                             : call_.get<MPI_Datatype>(first + 2)));
    }
    return sizes;
  }

 private:
  [[nodiscard]] bool is_rooted() const { return (code_ >= bcast && code_ <= scatterv) || code_ == reduce; }
  [[nodiscard]] int root() const { return is_rooted() ? call_.get<int>(communicator_at[code_] - 1) : -1; }
  [[nodiscard]] bool in_place(std::size_t buffer) const {
    return call_.get<void*>(buffer) == MPI_IN_PLACE;
  }  // NOLINT(performance-no-int-to-ptr): MPI's own constant
  [[nodiscard]] std::uint64_t own_of(std::size_t counts, std::size_t type) const {
    return bytes_of(call_.get<int*>(counts)[me_], call_.get<MPI_Datatype>(type));
  }

  [[nodiscard]] std::uint64_t own_block() const {
    // On an inter-communicator, the other group gives the sizes.
    if (is_rooted() && root() < 0) return 0;
    switch (code_) {
      case barrier:
      case alltoallv:
      case alltoallw: return 0;
      case bcast: return call_.bytes(1);
      case gather:
      case allgather:
      case alltoall: return call_.bytes(in_place(0) ? 4 : 1);
      case gatherv:
      case allgatherv: return in_place(0) ? own_of(4, 6) : call_.bytes(1);
      case scatter: return call_.bytes(in_place(3) ? 1 : 4);
      case scatterv: return in_place(4) ? own_of(1, 3) : call_.bytes(5);
      case reduce_scatter: return own_of(2, 3);
      default: return call_.bytes(2);
    }
  }

  const Call& call_;
  Code code_;
  MPI_Comm communicator_;
  int between_groups_ = 0;
  int me_ = 0;
  int peers_ = 0;
};

template <Code OfCode, bool Blocks>
void collective(Call& call) {
  const auto as_request = [&] { return CollectiveCall(call, OfCode).entries(Kind::icollective_request); };
  if constexpr (Blocks) {
    if (!call.run_blocking(as_request)) return;
    for (const Entry& entry : CollectiveCall(call, OfCode).entries(Kind::collective)) journal().add(entry);
  } else if (call.run_in_order()) {
    journal().pending[*call.get<MPI_Request*>(communicator_at[OfCode] + 1)].push_back(journal().begin(as_request()));
  }
}

struct Neighbours {
  std::vector<int> sources;
  std::vector<int> destinations;
  bool on_grid = false;
};

Neighbours neighbours_in(MPI_Comm communicator) {
  int topology = MPI_UNDEFINED;
  PMPI_Topo_test(communicator, &topology);
  Neighbours found{{}, {}, topology == MPI_CART};
  std::array<int, 3> counts{};
  if (topology == MPI_DIST_GRAPH) {
    PMPI_Dist_graph_neighbors_count(communicator, counts.data(), &counts[1], &counts[2]);
    found.sources.resize(static_cast<std::size_t>(counts[0]));
    found.destinations.resize(static_cast<std::size_t>(counts[1]));
    std::vector<int> weights(found.sources.size() + found.destinations.size() + 1);
    PMPI_Dist_graph_neighbors(communicator, counts[0], found.sources.data(), weights.data(), counts[1],
                              found.destinations.data(), weights.data() + counts[0]);
    return found;
  }
  if (found.on_grid) {
    PMPI_Cartdim_get(communicator, counts.data());
    for (int axis = 0; axis < counts[0]; ++axis) {
      PMPI_Cart_shift(communicator, axis, 1, &counts[1], &counts[2]);
      found.sources.insert(found.sources.end(), {counts[1], counts[2]});
    }
  } else {
    PMPI_Comm_rank(communicator, &counts[1]);
    PMPI_Graph_neighbors_count(communicator, counts[1], counts.data());
    found.sources.resize(static_cast<std::size_t>(counts[0]));
    PMPI_Graph_neighbors(communicator, counts[1], counts[0], found.sources.data());
  }
  found.destinations = found.sources;
  return found;
}

/// The starts of a neighbourhood collective's messages. On a grid the tag is the face, since two faces may lead to one
/// rank.
Entries messages_of(const Call& call, Code code) {
  MPI_Comm handle = call.get<MPI_Comm>(communicator_at[code]);
  const auto [sources, destinations, on_grid] = neighbours_in(handle);
  const Sizes sizes = code == alltoallv || code == alltoallw
                          ? CollectiveCall(call, code).listed(1, static_cast<int>(destinations.size()))
                          : Sizes(destinations.size(), call.bytes(1));
  const std::uint32_t communicator = journal().communicator(handle);
  Entries starts;
  for (std::uint32_t face = 0; face < sources.size(); ++face) {
    if (sources[face] == MPI_PROC_NULL) continue;
    starts.push_back(
        {Kind::irecv_request, communicator, static_cast<std::uint32_t>(sources[face]), on_grid ? face ^ 1U : 0});
  }
  for (std::uint32_t face = 0; face < destinations.size(); ++face) {
    if (destinations[face] == MPI_PROC_NULL) continue;
    starts.push_back(
        {Kind::isend, communicator, static_cast<std::uint32_t>(destinations[face]), on_grid ? face : 0, sizes[face]});
  }
  return starts;
}

template <Code OfCode, bool Blocks>
void neighbourhood(Call& call) {
  const auto starts = [&] { return messages_of(call, OfCode); };
  if constexpr (Blocks) {
    if (call.run_blocking(starts)) journal().end(journal().begin(starts()), nullptr);
  } else if (call.run_in_order()) {
    journal().pending[*call.get<MPI_Request*>(communicator_at[OfCode] + 1)].push_back(journal().begin(starts()));
  }
}

}  // namespace

#define FABRISIM_WRAP_BOTH(NAME, NONBLOCKING, HANDLER, CODE)                                             \
  FABRISIM_WRAP(NAME, HANDLER<CODE, true>)          /* NOLINT(bugprone-macro-parentheses): a template */ \
  FABRISIM_WRAP(NONBLOCKING, HANDLER<CODE, false>)  // NOLINT(bugprone-macro-parentheses)

FABRISIM_WRAP_BOTH(Barrier, Ibarrier, collective, barrier)
FABRISIM_WRAP_BOTH(Bcast, Ibcast, collective, bcast)
FABRISIM_WRAP_BOTH(Gather, Igather, collective, gather)
FABRISIM_WRAP_BOTH(Gatherv, Igatherv, collective, gatherv)
FABRISIM_WRAP_BOTH(Scatter, Iscatter, collective, scatter)
FABRISIM_WRAP_BOTH(Scatterv, Iscatterv, collective, scatterv)
FABRISIM_WRAP_BOTH(Allgather, Iallgather, collective, allgather)
FABRISIM_WRAP_BOTH(Allgatherv, Iallgatherv, collective, allgatherv)
FABRISIM_WRAP_BOTH(Alltoall, Ialltoall, collective, alltoall)
FABRISIM_WRAP_BOTH(Alltoallv, Ialltoallv, collective, alltoallv)
FABRISIM_WRAP_BOTH(Alltoallw, Ialltoallw, collective, alltoallw)
FABRISIM_WRAP_BOTH(Allreduce, Iallreduce, collective, allreduce)
FABRISIM_WRAP_BOTH(Reduce, Ireduce, collective, reduce)
FABRISIM_WRAP_BOTH(Reduce_scatter, Ireduce_scatter, collective, reduce_scatter)
FABRISIM_WRAP_BOTH(Scan, Iscan, collective, scan)
FABRISIM_WRAP_BOTH(Exscan, Iexscan, collective, exscan)
FABRISIM_WRAP_BOTH(Reduce_scatter_block, Ireduce_scatter_block, collective, reduce_scatter_block)
FABRISIM_WRAP_BOTH(Neighbor_allgather, Ineighbor_allgather, neighbourhood, allgather)
FABRISIM_WRAP_BOTH(Neighbor_allgatherv, Ineighbor_allgatherv, neighbourhood, allgatherv)
FABRISIM_WRAP_BOTH(Neighbor_alltoall, Ineighbor_alltoall, neighbourhood, alltoall)
FABRISIM_WRAP_BOTH(Neighbor_alltoallv, Ineighbor_alltoallv, neighbourhood, alltoallv)
FABRISIM_WRAP_BOTH(Neighbor_alltoallw, Ineighbor_alltoallw, neighbourhood, alltoallw)

}  // namespace fabrisim::recorder
