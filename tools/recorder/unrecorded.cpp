#include "call.hpp"

namespace fabrisim::recorder {

#if MPI_VERSION >= 4
#define FABRISIM_MARK(NAME) FABRISIM_WRAP(NAME, unrecorded)
#define FABRISIM_MARK_FORMS(NAME, NONBLOCKING) \
  FABRISIM_MARK(NAME##_c) FABRISIM_MARK(NONBLOCKING##_c) FABRISIM_MARK(NAME##_init) FABRISIM_MARK(NAME##_init_c)
#define FABRISIM_MARK_LARGE(NAME, NONBLOCKING) FABRISIM_MARK(NAME##_c) FABRISIM_MARK(NONBLOCKING##_c)

namespace {

void unrecorded(Call& call) {
  if (call.run()) journal().add(detail(Detail::unrecorded));
}

}  // namespace

// MPI 4's partitioned, persistent collective and large-count calls.
FABRISIM_MARK(Psend_init)
FABRISIM_MARK(Precv_init)
FABRISIM_MARK(Isendrecv)
FABRISIM_MARK(Isendrecv_replace)
FABRISIM_MARK(Barrier_init)
FABRISIM_MARK(Session_init)
FABRISIM_MARK(Send_init_c)
FABRISIM_MARK(Bsend_init_c)
FABRISIM_MARK(Ssend_init_c)
FABRISIM_MARK(Rsend_init_c)
FABRISIM_MARK(Recv_init_c)
FABRISIM_MARK_FORMS(Bcast, Ibcast)
FABRISIM_MARK_FORMS(Gather, Igather)
FABRISIM_MARK_FORMS(Gatherv, Igatherv)
FABRISIM_MARK_FORMS(Scatter, Iscatter)
FABRISIM_MARK_FORMS(Scatterv, Iscatterv)
FABRISIM_MARK_FORMS(Allgather, Iallgather)
FABRISIM_MARK_FORMS(Allgatherv, Iallgatherv)
FABRISIM_MARK_FORMS(Alltoall, Ialltoall)
FABRISIM_MARK_FORMS(Alltoallv, Ialltoallv)
FABRISIM_MARK_FORMS(Alltoallw, Ialltoallw)
FABRISIM_MARK_FORMS(Allreduce, Iallreduce)
FABRISIM_MARK_FORMS(Reduce, Ireduce)
FABRISIM_MARK_FORMS(Reduce_scatter, Ireduce_scatter)
FABRISIM_MARK_FORMS(Reduce_scatter_block, Ireduce_scatter_block)
FABRISIM_MARK_FORMS(Scan, Iscan)
FABRISIM_MARK_FORMS(Exscan, Iexscan)
FABRISIM_MARK_FORMS(Neighbor_allgather, Ineighbor_allgather)
FABRISIM_MARK_FORMS(Neighbor_allgatherv, Ineighbor_allgatherv)
FABRISIM_MARK_FORMS(Neighbor_alltoall, Ineighbor_alltoall)
FABRISIM_MARK_FORMS(Neighbor_alltoallv, Ineighbor_alltoallv)
FABRISIM_MARK_FORMS(Neighbor_alltoallw, Ineighbor_alltoallw)
FABRISIM_MARK_LARGE(Send, Isend)
FABRISIM_MARK_LARGE(Bsend, Ibsend)
FABRISIM_MARK_LARGE(Ssend, Issend)
FABRISIM_MARK_LARGE(Rsend, Irsend)
FABRISIM_MARK_LARGE(Recv, Irecv)
FABRISIM_MARK_LARGE(Mrecv, Imrecv)
FABRISIM_MARK_LARGE(Sendrecv, Isendrecv)
FABRISIM_MARK_LARGE(Sendrecv_replace, Isendrecv_replace)
FABRISIM_MARK_LARGE(Put, Rput)
FABRISIM_MARK_LARGE(Get, Rget)
FABRISIM_MARK_LARGE(Accumulate, Raccumulate)
FABRISIM_MARK_LARGE(Get_accumulate, Rget_accumulate)
#endif

}  // namespace fabrisim::recorder
