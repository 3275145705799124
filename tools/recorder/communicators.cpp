// The handlers of the calls that make and free communicators.

#include "call.hpp"

namespace fabrisim::recorder {
namespace {

/// `made` is where the new communicator is among the arguments. `involves_parent` if all members of the first argument
/// take part, and not only those of the new one.
void construct(Call& call, std::size_t made, bool involves_parent, const std::function<Journal::Lineage()>& lineage) {
  const auto define = [&](Entry& meeting) {
    MPI_Comm handle = *call.get<MPI_Comm*>(made);
    if (handle != MPI_COMM_NULL) meeting.subject = journal().define_communicator(handle, handle, lineage());
    if (involves_parent) meeting.subject = journal().communicator(call.get<MPI_Comm>(0));
    if (meeting.subject == nobody) meeting.kind = Kind::cancelled;
  };
  const auto starts = [] { return Entries{{Kind::icollective_request, nobody, nobody, create_handle}}; };
  if (!call.run_blocking(starts, nullptr, define)) return;
  Entry meeting{Kind::collective, nobody, nobody, create_handle};
  define(meeting);
  if (meeting.kind == Kind::collective) journal().add(meeting);
}

template <std::size_t Made>
void from_parent(Call& call) {
  construct(call, Made, true, [&] { return Journal::Lineage{journal().communicator(call.get<MPI_Comm>(0)), 0}; });
}

/// Threads tell such calls apart by their tags.
template <std::size_t Made, std::size_t Tag, bool HasParent>
void by_number(Call& call) {
  construct(call, Made, false, [&] {
    return Journal::Lineage{HasParent ? std::optional(journal().communicator(call.get<MPI_Comm>(0))) : std::nullopt,
                            std::uint64_t{1} + call.get<std::uint32_t>(Tag)};
  });
}

template <std::size_t Made, std::size_t Tag>
void by_text(Call& call) {
  construct(call, Made, false, [&] {
    return Journal::Lineage{std::nullopt, std::hash<std::string_view>()(call.get<const char*>(Tag))};
  });
}

template <std::size_t Made>
void duplicate_later(Call& call) {
  if (!call.run_in_order()) return;
  const std::uint32_t parent = journal().communicator(call.get<MPI_Comm>(0));
  journal().define_communicator(*call.get<MPI_Comm*>(Made), call.get<MPI_Comm>(0), {parent, 0});
  journal().begin(*call.get<MPI_Request*>(Made + 1), {{Kind::icollective_request, parent, nobody, create_handle}});
}

void free_communicator(Call& call) {
  MPI_Comm handle = *call.get<MPI_Comm*>(0);
  std::unique_lock lock(journal().mutex);
  const std::optional<std::uint32_t> id = journal().find(handle);
  lock.unlock();
  // By then another thread may have been given the same handle.
  if (call.run_with_callbacks() && journal().find(handle) == id) journal().forget(handle);
}

}  // namespace

FABRISIM_WRAP(Comm_dup, from_parent<1>)
FABRISIM_WRAP(Comm_dup_with_info, from_parent<2>)
FABRISIM_WRAP(Comm_create, from_parent<2>)
FABRISIM_WRAP(Comm_split, from_parent<3>)
FABRISIM_WRAP(Comm_split_type, from_parent<4>)
FABRISIM_WRAP(Cart_create, from_parent<5>)
FABRISIM_WRAP(Cart_sub, from_parent<2>)
FABRISIM_WRAP(Graph_create, from_parent<5>)
FABRISIM_WRAP(Dist_graph_create, from_parent<8>)
FABRISIM_WRAP(Dist_graph_create_adjacent, from_parent<9>)
FABRISIM_WRAP(Intercomm_merge, from_parent<2>)
FABRISIM_WRAP(Comm_create_group, by_number<3, 2, true>)
FABRISIM_WRAP(Intercomm_create, by_number<5, 4, false>)
FABRISIM_WRAP(Comm_create_from_group, by_text<4, 1>)
FABRISIM_WRAP(Intercomm_create_from_groups, by_text<7, 4>)
FABRISIM_WRAP(Comm_idup, duplicate_later<1>)
FABRISIM_WRAP(Comm_idup_with_info, duplicate_later<2>)
FABRISIM_WRAP(Comm_free, free_communicator)
FABRISIM_WRAP(Comm_disconnect, free_communicator)
#ifndef OPEN_MPI
FABRISIM_WRAP_EXTENSION(Stream_comm_create, from_parent<2>)
FABRISIM_WRAP_EXTENSION(Stream_comm_create_multiplex, from_parent<3>)
#endif

}  // namespace fabrisim::recorder
