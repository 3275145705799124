// The handlers of MPI-IO. Replay does not simulate these calls, and keeps their recorded time.

#include "call.hpp"

namespace fabrisim::recorder {
namespace {

void timed(Call& call) { call.run(); }

template <std::size_t Request>
void in_background(Call& call) {
  if (call.run()) journal().pending[*call.get<MPI_Request*>(Request)].push_back({detail(Detail::file_wait)});
}

}  // namespace

FABRISIM_WRAP(File_open, timed)
FABRISIM_WRAP(File_close, timed)
FABRISIM_WRAP(File_delete, timed)
FABRISIM_WRAP(File_get_size, timed)
FABRISIM_WRAP(File_seek, timed)
FABRISIM_WRAP(File_get_position_shared, timed)
FABRISIM_WRAP(File_set_atomicity, timed)
FABRISIM_WRAP(File_set_info, timed)
FABRISIM_WRAP(File_sync, timed)
FABRISIM_WRAP(File_set_view, timed)
FABRISIM_WRAP(File_set_size, timed)
FABRISIM_WRAP_COUNTED(File_read, timed)
FABRISIM_WRAP_COUNTED(File_read_all, timed)
FABRISIM_WRAP_COUNTED(File_read_at, timed)
FABRISIM_WRAP_COUNTED(File_read_at_all, timed)
FABRISIM_WRAP_COUNTED(File_read_shared, timed)
FABRISIM_WRAP_COUNTED(File_read_ordered, timed)
FABRISIM_WRAP_COUNTED(File_write, timed)
FABRISIM_WRAP_COUNTED(File_write_all, timed)
FABRISIM_WRAP_COUNTED(File_write_at, timed)
FABRISIM_WRAP_COUNTED(File_write_at_all, timed)
FABRISIM_WRAP_COUNTED(File_write_shared, timed)
FABRISIM_WRAP_COUNTED(File_write_ordered, timed)
FABRISIM_WRAP(File_preallocate, timed)
FABRISIM_WRAP(File_seek_shared, timed)
FABRISIM_WRAP_COUNTED(File_read_all_begin, timed)
FABRISIM_WRAP(File_read_all_end, timed)
FABRISIM_WRAP_COUNTED(File_read_at_all_begin, timed)
FABRISIM_WRAP(File_read_at_all_end, timed)
FABRISIM_WRAP_COUNTED(File_read_ordered_begin, timed)
FABRISIM_WRAP(File_read_ordered_end, timed)
FABRISIM_WRAP_COUNTED(File_write_all_begin, timed)
FABRISIM_WRAP(File_write_all_end, timed)
FABRISIM_WRAP_COUNTED(File_write_at_all_begin, timed)
FABRISIM_WRAP(File_write_at_all_end, timed)
FABRISIM_WRAP_COUNTED(File_write_ordered_begin, timed)
FABRISIM_WRAP(File_write_ordered_end, timed)
FABRISIM_WRAP_COUNTED(File_iread, in_background<4>)
FABRISIM_WRAP_COUNTED(File_iread_all, in_background<4>)
FABRISIM_WRAP_COUNTED(File_iread_shared, in_background<4>)
FABRISIM_WRAP_COUNTED(File_iread_at, in_background<5>)
FABRISIM_WRAP_COUNTED(File_iread_at_all, in_background<5>)
FABRISIM_WRAP_COUNTED(File_iwrite, in_background<4>)
FABRISIM_WRAP_COUNTED(File_iwrite_all, in_background<4>)
FABRISIM_WRAP_COUNTED(File_iwrite_shared, in_background<4>)
FABRISIM_WRAP_COUNTED(File_iwrite_at, in_background<5>)
FABRISIM_WRAP_COUNTED(File_iwrite_at_all, in_background<5>)

}  // namespace fabrisim::recorder
