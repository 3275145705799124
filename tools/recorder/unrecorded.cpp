// Calls of which only the name and the time are recorded, so that replay can report those that it lacks.

#include "call.hpp"

namespace fabrisim::recorder {
namespace {

/// Replay knows from the name whether the call is harmless, or must be reported.
void name_only(Call& call) { call.run(); }

}  // namespace

// Waits for buffered sends.
FABRISIM_WRAP_COUNTED(Buffer_detach, name_only)
FABRISIM_WRAP_COUNTED(Comm_detach_buffer, name_only)
FABRISIM_WRAP_COUNTED(Session_detach_buffer, name_only)
FABRISIM_WRAP(Buffer_flush, name_only)
FABRISIM_WRAP(Buffer_iflush, name_only)
FABRISIM_WRAP(Comm_flush_buffer, name_only)
FABRISIM_WRAP(Comm_iflush_buffer, name_only)
FABRISIM_WRAP(Session_flush_buffer, name_only)
FABRISIM_WRAP(Session_iflush_buffer, name_only)

// Processes outside the job.
FABRISIM_WRAP(Comm_spawn, name_only)
FABRISIM_WRAP(Comm_spawn_multiple, name_only)
FABRISIM_WRAP(Comm_accept, name_only)
FABRISIM_WRAP(Comm_connect, name_only)
FABRISIM_WRAP(Comm_join, name_only)
FABRISIM_WRAP(Open_port, name_only)
FABRISIM_WRAP(Close_port, name_only)
FABRISIM_WRAP(Publish_name, name_only)
FABRISIM_WRAP(Unpublish_name, name_only)
FABRISIM_WRAP(Lookup_name, name_only)

// Recovery from failed processes.
FABRISIM_WRAP_EXTENSION(Comm_agree, name_only)
FABRISIM_WRAP_EXTENSION(Comm_iagree, name_only)
FABRISIM_WRAP_EXTENSION(Comm_revoke, name_only)
FABRISIM_WRAP_EXTENSION(Comm_shrink, name_only)

// MPICH's streams, threads as ranks, and progress hooks.
#ifndef OPEN_MPI
FABRISIM_WRAP_EXTENSION(Send_enqueue, name_only)
FABRISIM_WRAP_EXTENSION(Send_enqueue_c, name_only)
FABRISIM_WRAP_EXTENSION(Isend_enqueue, name_only)
FABRISIM_WRAP_EXTENSION(Isend_enqueue_c, name_only)
FABRISIM_WRAP_EXTENSION(Recv_enqueue, name_only)
FABRISIM_WRAP_EXTENSION(Recv_enqueue_c, name_only)
FABRISIM_WRAP_EXTENSION(Irecv_enqueue, name_only)
FABRISIM_WRAP_EXTENSION(Irecv_enqueue_c, name_only)
FABRISIM_WRAP_EXTENSION(Allreduce_enqueue, name_only)
FABRISIM_WRAP_EXTENSION(Allreduce_enqueue_c, name_only)
FABRISIM_WRAP_EXTENSION(Stream_send, name_only)
FABRISIM_WRAP_EXTENSION(Stream_send_c, name_only)
FABRISIM_WRAP_EXTENSION(Stream_isend, name_only)
FABRISIM_WRAP_EXTENSION(Stream_isend_c, name_only)
FABRISIM_WRAP_EXTENSION(Stream_recv, name_only)
FABRISIM_WRAP_EXTENSION(Stream_recv_c, name_only)
FABRISIM_WRAP_EXTENSION(Stream_irecv, name_only)
FABRISIM_WRAP_EXTENSION(Stream_irecv_c, name_only)
FABRISIM_WRAP_EXTENSION(Wait_enqueue, name_only)
FABRISIM_WRAP_EXTENSION(Waitall_enqueue, name_only)
FABRISIM_WRAP_EXTENSION(Threadcomm_init, name_only)
FABRISIM_WRAP_EXTENSION(Threadcomm_start, name_only)
FABRISIM_WRAP_EXTENSION(Threadcomm_finish, name_only)
FABRISIM_WRAP_EXTENSION(Threadcomm_free, name_only)
FABRISIM_WRAP_EXTENSION(Async_start, name_only)
FABRISIM_WRAP_EXTENSION(Async_spawn, name_only)
FABRISIM_WRAP_EXTENSION(Start_progress_thread, name_only)
FABRISIM_WRAP_EXTENSION(Stop_progress_thread, name_only)
FABRISIM_WRAP_EXTENSION(Request_is_complete, name_only)
#endif

}  // namespace fabrisim::recorder
