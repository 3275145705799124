// The handlers of MPI 4's partitioned communication.

#include "call.hpp"

namespace fabrisim::recorder {
namespace {

template <Kind OfKind>
void define(Call& call) {
  if (!call.run()) return;
  Entries& starts = journal().persistent[*call.get<MPI_Request*>(8)] = {};
  if (call.get<int>(4) == MPI_PROC_NULL) return;
  const auto count = call.get<MPI_Count>(2);
  MPI_Datatype type = call.get<MPI_Datatype>(3);
  MPI_Comm communicator = call.get<MPI_Comm>(6);
  journal().add({OfKind, journal().communicator(communicator), call.get<std::uint32_t>(4), call.get<std::uint32_t>(5),
                 bytes_of(count, type), call.get<std::uint32_t>(1)});
  starts = {{Kind::partitions_started, journal().partitioned_requests++, 0,
             needs_packing(count, type, communicator) ? 1U : 0U}};
}

void add_partition(Kind kind, MPI_Request request, int partition) {
  const Entries& starts = journal().persistent[request];
  if (!starts.empty()) journal().add({kind, starts.front().subject, static_cast<std::uint32_t>(partition)});
}

void ready(Call& call) {
  if (call.run_in_order()) add_partition(Kind::partition_ready, call.get<MPI_Request>(1), call.get<int>(0));
}

void ready_range(Call& call) {
  if (!call.run_in_order()) return;
  for (int partition = call.get<int>(0); partition <= call.get<int>(1); ++partition)
    add_partition(Kind::partition_ready, call.get<MPI_Request>(2), partition);
}

void ready_list(Call& call) {
  if (!call.run_in_order()) return;
  for (int i = 0; i < call.get<int>(0); ++i)
    add_partition(Kind::partition_ready, call.get<MPI_Request>(2), call.get<int*>(1)[i]);
}

void arrived(Call& call) {
  if (call.run(call.get<int*>(2))) add_partition(Kind::partition_arrived, call.get<MPI_Request>(0), call.get<int>(1));
}

}  // namespace

FABRISIM_WRAP(Psend_init, define<Kind::partitioned_send>)
FABRISIM_WRAP(Precv_init, define<Kind::partitioned_receive>)
FABRISIM_WRAP(Pready, ready)
FABRISIM_WRAP(Pready_range, ready_range)
FABRISIM_WRAP(Pready_list, ready_list)
FABRISIM_WRAP(Parrived, arrived)

}  // namespace fabrisim::recorder
