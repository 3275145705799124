#include "call.hpp"

namespace fabrisim::recorder {
namespace {

/// The new communicator is argument `Made`. Most constructors involve all of the first argument's members; the others,
/// those of what they make.
template <std::size_t Made, bool InvolvesParent = true>
void construct(Call& call) {
  if (!call.run()) return;
  MPI_Comm made = *call.get<MPI_Comm*>(Made);
  if (made != MPI_COMM_NULL) journal().define_communicator(made, made);
  MPI_Comm involved = InvolvesParent ? call.get<MPI_Comm>(0) : made;
  if (involved != MPI_COMM_NULL)
    journal().add({Kind::collective, journal().communicator(involved), nobody, create_handle});
}

template <std::size_t Made>
void duplicate_later(Call& call) {
  if (!call.run()) return;
  const std::uint32_t parent = journal().communicator(call.get<MPI_Comm>(0));
  journal().define_communicator(*call.get<MPI_Comm*>(Made), call.get<MPI_Comm>(0));
  journal().pending[*call.get<MPI_Request*>(Made + 1)].push_back(
      journal().begin({{Kind::icollective_request, parent, nobody, create_handle}}));
}

void free_communicator(Call& call) {
  MPI_Comm handle = *call.get<MPI_Comm*>(0);
  if (call.run_with_callbacks()) journal().forget(handle);
}

}  // namespace

FABRISIM_WRAP(Comm_dup, construct<1>)
FABRISIM_WRAP(Comm_dup_with_info, construct<2>)
FABRISIM_WRAP(Comm_create, construct<2>)
FABRISIM_WRAP(Comm_create_group, construct<3, false>)
FABRISIM_WRAP(Comm_split, construct<3>)
FABRISIM_WRAP(Comm_split_type, construct<4>)
FABRISIM_WRAP(Cart_create, construct<5>)
FABRISIM_WRAP(Cart_sub, construct<2>)
FABRISIM_WRAP(Graph_create, construct<5>)
FABRISIM_WRAP(Dist_graph_create, construct<8>)
FABRISIM_WRAP(Dist_graph_create_adjacent, construct<9>)
FABRISIM_WRAP(Intercomm_create, construct<5, false>)
FABRISIM_WRAP(Intercomm_merge, construct<2>)
FABRISIM_WRAP(Comm_idup, duplicate_later<1>)
FABRISIM_WRAP(Comm_free, free_communicator)
#if MPI_VERSION >= 4
FABRISIM_WRAP(Comm_idup_with_info, duplicate_later<2>)
FABRISIM_WRAP(Comm_create_from_group, construct<4, false>)
FABRISIM_WRAP(Intercomm_create_from_groups, construct<7, false>)
#endif

}  // namespace fabrisim::recorder
