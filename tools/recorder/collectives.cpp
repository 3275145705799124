// The handlers of collectives, including neighbourhood collectives, in their blocking, non-blocking and persistent
// forms.

#include <algorithm>

#include "call.hpp"

namespace fabrisim::recorder {
namespace {

using Sizes = std::vector<std::uint64_t>;

enum class Form : std::uint8_t { blocking, nonblocking, persistent };

/// Where the communicator is among the arguments. A root comes just before it, and a request just after,
/// or after an info.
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
    FABRISIM_REAL(Comm_test_inter)(communicator_, &between_groups_);
    FABRISIM_REAL(Comm_rank)(communicator_, &me_);
    (between_groups_ != 0 ? FABRISIM_REAL(Comm_remote_size) : FABRISIM_REAL(Comm_size))(communicator_, &peers_);
  }

  /// Its details, then the call itself.
  [[nodiscard]] Entries entries(Kind kind, std::uint32_t communicator) const {
    Entries all;
    if (code_ == alltoallv || code_ == alltoallw) {
      const Sizes received = listed(5, peers_);
      for (const std::uint64_t bytes : in_place(0) ? received : listed(1, peers_))
        all.push_back(detail(Detail::bytes_to_peer, bytes));
      for (const std::uint64_t bytes : received) all.push_back(detail(Detail::bytes_from_peer, bytes));
    }
    if ((code_ == bcast || code_ >= allreduce) && !stands_by()) add_element(all);
    if (!stands_by() && packs_any()) all.push_back(detail(Detail::packed));
    all.push_back({kind, communicator, root() < 0 ? nobody : static_cast<std::uint32_t>(root()), code_, own_block()});
    return all;
  }

  /// Counts at `first`, then displacements, then the type or types.
  [[nodiscard]] Sizes listed(std::size_t first, int length) const {
    Sizes sizes(static_cast<std::size_t>(length));
    for (int i = 0; i < length; ++i)
      sizes[static_cast<std::size_t>(i)] = bytes_of(call_.count(first, i), listed_type(first, i));
    return sizes;
  }

  /// Of the count at `first` and the type after it, or of a list as above.
  [[nodiscard]] bool packs(std::size_t first) const {
    return needs_packing(call_.count(first), call_.get<MPI_Datatype>(first + 1), communicator_);
  }
  [[nodiscard]] bool packs_listed(std::size_t first, int length) const {
    for (int i = 0; i < length; ++i) {
      if (needs_packing(call_.count(first, i), listed_type(first, i), communicator_)) return true;
    }
    return false;
  }

 private:
  [[nodiscard]] MPI_Datatype listed_type(std::size_t first, int which) const {
    return code_ == alltoallw ? call_.get<MPI_Datatype*>(first + 2)[which] : call_.get<MPI_Datatype>(first + 2);
  }
  [[nodiscard]] bool is_rooted() const { return (code_ >= bcast && code_ <= scatterv) || code_ == reduce; }
  [[nodiscard]] int root() const { return is_rooted() ? call_.get<int>(communicator_at[code_] - 1) : -1; }
  [[nodiscard]] bool at_root() const { return root() == (between_groups_ != 0 ? MPI_ROOT : me_); }
  /// Whether this rank is in the root's group of an inter-communicator without being the root. Its other arguments then
  /// mean nothing.
  [[nodiscard]] bool stands_by() const { return is_rooted() && root() < 0 && !at_root(); }
  [[nodiscard]] bool in_place(std::size_t buffer) const {
    return call_.get<void*>(buffer) == MPI_IN_PLACE;  // NOLINT(performance-no-int-to-ptr): MPI's own constant
  }
  [[nodiscard]] std::uint64_t own_of(std::size_t counts, std::size_t type) const {
    return bytes_of(call_.count(counts, me_), call_.get<MPI_Datatype>(type));
  }

  void add_element(Entries& to) const {
    MPI_Datatype type = call_.get<MPI_Datatype>(code_ == bcast ? 2 : 3);
    if (type != MPI_DATATYPE_NULL) to.push_back(detail(Detail::element_bytes, bytes_of(1, type)));
    if (code_ == bcast || is_predefined(call_.get<MPI_Op>(4))) return;
    to.push_back(detail(Detail::user_operator));
    int commutes = 0;
    FABRISIM_REAL(Op_commutative)(call_.get<MPI_Op>(4), &commutes);
    if (commutes == 0) to.push_back(detail(Detail::ordered_operator));
  }

  /// Looks only at the arguments that are significant at this rank.
  [[nodiscard]] bool packs_any() const {
    const auto has_block = [&](std::size_t buffer) { return (!is_rooted() || root() >= 0) && !in_place(buffer); };
    const bool has_all = !is_rooted() || at_root();
    switch (code_) {
      case barrier: return false;
      case bcast: return packs(1);
      case gather:
      case allgather:
      case alltoall: return (has_block(0) && packs(1)) || (has_all && packs(4));
      case gatherv:
      case allgatherv: return (has_block(0) && packs(1)) || (has_all && packs_listed(4, peers_));
      case scatter: return (has_block(3) && packs(4)) || (has_all && packs(1));
      case scatterv: return (has_block(4) && packs(5)) || (has_all && packs_listed(1, peers_));
      case alltoallv:
      case alltoallw: return (has_block(0) && packs_listed(1, peers_)) || packs_listed(5, peers_);
      case reduce_scatter: return needs_packing(call_.count(2, me_), call_.get<MPI_Datatype>(3), communicator_);
      default: return packs(2);
    }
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

std::uint32_t communicator_of(const Call& call, Code code) {
  return journal().communicator(call.get<MPI_Comm>(communicator_at[code]));
}

/// `starts` takes the communicator. Ranks may start their persistent collectives in different orders, so each has its
/// own.
void make_request(Call& call, Code code, Form form, const std::function<Entries(std::uint32_t)>& starts) {
  const std::size_t at = communicator_at[code];
  if (form == Form::nonblocking) {
    if (call.run_in_order()) journal().begin(*call.get<MPI_Request*>(at + 1), starts(communicator_of(call, code)));
  } else if (call.run()) {
    journal().persistent[*call.get<MPI_Request*>(at + 2)] = starts(journal().define_copy(call.get<MPI_Comm>(at)));
  }
}

void run_collective(Call& call, Code code, Form form) {
  const auto starts = [&](std::uint32_t on) {
    return CollectiveCall(call, code).entries(Kind::icollective_request, on);
  };
  if (form != Form::blocking) {
    make_request(call, code, form, starts);
  } else if (call.run_blocking([&] { return starts(communicator_of(call, code)); })) {
    journal().add(CollectiveCall(call, code).entries(Kind::collective, communicator_of(call, code)));
  }
}

template <Code OfCode, Form InForm>
void collective(Call& call) {
  run_collective(call, OfCode, InForm);
}

struct Neighbours {
  std::vector<int> sources;
  std::vector<int> destinations;
  bool on_grid = false;
};

Neighbours neighbours_in(MPI_Comm communicator) {
  int topology = MPI_UNDEFINED;
  FABRISIM_REAL(Topo_test)(communicator, &topology);
  Neighbours found{{}, {}, topology == MPI_CART};
  std::array<int, 3> counts{};
  if (topology == MPI_DIST_GRAPH) {
    FABRISIM_REAL(Dist_graph_neighbors_count)(communicator, counts.data(), &counts[1], &counts[2]);
    found.sources.resize(static_cast<std::size_t>(counts[0]));
    found.destinations.resize(static_cast<std::size_t>(counts[1]));
    std::vector<int> weights(found.sources.size() + found.destinations.size() + 1);
    FABRISIM_REAL(Dist_graph_neighbors)
    (communicator, counts[0], found.sources.data(), weights.data(), counts[1], found.destinations.data(),
     weights.data() + counts[0]);
    return found;
  }
  if (found.on_grid) {
    FABRISIM_REAL(Cartdim_get)(communicator, counts.data());
    for (int axis = 0; axis < counts[0]; ++axis) {
      FABRISIM_REAL(Cart_shift)(communicator, axis, 1, &counts[1], &counts[2]);
      found.sources.insert(found.sources.end(), {counts[1], counts[2]});
    }
  } else {
    FABRISIM_REAL(Comm_rank)(communicator, &counts[1]);
    FABRISIM_REAL(Graph_neighbors_count)(communicator, counts[1], counts.data());
    found.sources.resize(static_cast<std::size_t>(counts[0]));
    FABRISIM_REAL(Graph_neighbors)(communicator, counts[1], counts[0], found.sources.data());
  }
  found.destinations = found.sources;
  return found;
}

/// The starts of a neighbourhood collective's messages. On a grid the tag is the face, since two faces may lead to one
/// rank.
Entries messages_of(const Call& call, Code code, Form form, std::uint32_t communicator) {
  const auto [sources, destinations, on_grid] = neighbours_in(call.get<MPI_Comm>(communicator_at[code]));
  const CollectiveCall arguments(call, code);
  const bool by_pair = code == alltoallv || code == alltoallw;
  const auto senders = static_cast<int>(sources.size());
  const auto receivers = static_cast<int>(destinations.size());
  const Sizes sizes = by_pair ? arguments.listed(1, receivers) : Sizes(destinations.size(), call.bytes(1));
  const bool packs = by_pair ? arguments.packs_listed(1, receivers) : arguments.packs(1);
  const bool unpacks =
      by_pair || code == allgatherv ? arguments.packs_listed(by_pair ? 5 : 4, senders) : arguments.packs(4);
  Entries starts;
  const auto add = [&](Kind kind, int peer, std::uint32_t face, std::uint64_t bytes) {
    if (peer == MPI_PROC_NULL) return;
    if (form == Form::persistent) starts.push_back(detail(Detail::neighbourhood));
    if (kind == Kind::isend ? packs : unpacks) starts.push_back(detail(Detail::packed));
    starts.push_back({kind, communicator, static_cast<std::uint32_t>(peer), face, bytes});
  };
  for (std::uint32_t face = 0; face < sources.size(); ++face)
    add(Kind::irecv_request, sources[face], on_grid ? face ^ 1U : 0, 0);
  for (std::uint32_t face = 0; face < destinations.size(); ++face)
    add(Kind::isend, destinations[face], on_grid ? face : 0, sizes[face]);
  return starts;
}

void run_neighbourhood(Call& call, Code code, Form form) {
  const auto starts = [&] { return messages_of(call, code, form, communicator_of(call, code)); };
  if (form != Form::blocking) {
    make_request(call, code, form, [&](std::uint32_t on) { return messages_of(call, code, form, on); });
  } else if (call.run_blocking(starts)) {
    journal().end(journal().begin(starts()), nullptr);
  }
}

template <Code OfCode, Form InForm>
void neighbourhood(Call& call) {
  run_neighbourhood(call, OfCode, InForm);
}

}  // namespace

// Open MPI 4 has the persistent forms as extensions.
// NOLINTBEGIN(bugprone-macro-parentheses): a template
#define FABRISIM_WRAP_FORMS(NAME, NONBLOCKING, HANDLER, CODE)          \
  FABRISIM_WRAP_COUNTED(NAME, HANDLER<CODE, Form::blocking>)           \
  FABRISIM_WRAP_COUNTED(NONBLOCKING, HANDLER<CODE, Form::nonblocking>) \
  FABRISIM_WRAP_COUNTED(NAME##_init, HANDLER<CODE, Form::persistent>)  \
  FABRISIM_WRAP_EXTENSION(NAME##_init, HANDLER<CODE, Form::persistent>)
// NOLINTEND(bugprone-macro-parentheses)

FABRISIM_WRAP(Barrier, collective<barrier, Form::blocking>)
FABRISIM_WRAP(Ibarrier, collective<barrier, Form::nonblocking>)
FABRISIM_WRAP(Barrier_init, collective<barrier, Form::persistent>)
FABRISIM_WRAP_EXTENSION(Barrier_init, collective<barrier, Form::persistent>)
FABRISIM_WRAP_FORMS(Bcast, Ibcast, collective, bcast)
FABRISIM_WRAP_FORMS(Gather, Igather, collective, gather)
FABRISIM_WRAP_FORMS(Gatherv, Igatherv, collective, gatherv)
FABRISIM_WRAP_FORMS(Scatter, Iscatter, collective, scatter)
FABRISIM_WRAP_FORMS(Scatterv, Iscatterv, collective, scatterv)
FABRISIM_WRAP_FORMS(Allgather, Iallgather, collective, allgather)
FABRISIM_WRAP_FORMS(Allgatherv, Iallgatherv, collective, allgatherv)
FABRISIM_WRAP_FORMS(Alltoall, Ialltoall, collective, alltoall)
FABRISIM_WRAP_FORMS(Alltoallv, Ialltoallv, collective, alltoallv)
FABRISIM_WRAP_FORMS(Alltoallw, Ialltoallw, collective, alltoallw)
FABRISIM_WRAP_FORMS(Allreduce, Iallreduce, collective, allreduce)
FABRISIM_WRAP_FORMS(Reduce, Ireduce, collective, reduce)
FABRISIM_WRAP_FORMS(Reduce_scatter, Ireduce_scatter, collective, reduce_scatter)
FABRISIM_WRAP_FORMS(Scan, Iscan, collective, scan)
FABRISIM_WRAP_FORMS(Exscan, Iexscan, collective, exscan)
FABRISIM_WRAP_FORMS(Reduce_scatter_block, Ireduce_scatter_block, collective, reduce_scatter_block)
FABRISIM_WRAP_FORMS(Neighbor_allgather, Ineighbor_allgather, neighbourhood, allgather)
FABRISIM_WRAP_FORMS(Neighbor_allgatherv, Ineighbor_allgatherv, neighbourhood, allgatherv)
FABRISIM_WRAP_FORMS(Neighbor_alltoall, Ineighbor_alltoall, neighbourhood, alltoall)
FABRISIM_WRAP_FORMS(Neighbor_alltoallv, Ineighbor_alltoallv, neighbourhood, alltoallv)
FABRISIM_WRAP_FORMS(Neighbor_alltoallw, Ineighbor_alltoallw, neighbourhood, alltoallw)

}  // namespace fabrisim::recorder
