#include "mpi_replay/trace/mpi_function.hpp"

#include <algorithm>
#include <cctype>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

struct Family {
  FunctionKind kind;
  /// Without "MPI_". A star stands for any start or any end.
  std::string_view names;
  std::string_view why_not{};
};

// The first family that fits wins.
constexpr auto families = std::to_array<Family>({
    {FunctionKind::init, "init init_thread session_init"},
    {FunctionKind::finalize, "finalize abort session_finalize"},
    {FunctionKind::send, "send bsend ssend rsend"},
    {FunctionKind::receive, "recv"},
    {FunctionKind::send_receive, "sendrecv sendrecv_replace"},
    {FunctionKind::start, "start startall"},
    {FunctionKind::wait, "wait waitall waitany waitsome"},
    {FunctionKind::test, "test testall testany testsome request_get_status* stream_progress"},
    {FunctionKind::probe, "probe mprobe"},
    {FunctionKind::work, "pack unpack pack_external unpack_external reduce_local"},
    {FunctionKind::constructor,
     "comm_dup comm_dup_with_info comm_idup comm_idup_with_info comm_create comm_create_group comm_create_from_group "
     "comm_split comm_split_type cart_create cart_sub graph_create dist_graph_create dist_graph_create_adjacent "
     "intercomm_create intercomm_create_from_groups intercomm_merge stream_comm_create*"},
    {FunctionKind::local,
     "type_* group_* info_* op_* t_* session_* attr_* keyval_* errhandler_* error_* add_error_* status_* get_count "
     "get_elements* get_address get_version get_library_version get_processor_name address aint_* alloc_mem free_mem "
     "buffer_* cancel request_free grequest_* test_cancelled initialized finalized is_thread_main query_thread wtime "
     "wtick pcontrol pack_size pack_external_size dims_create topo_test cart_* cartdim_get graph_* graphdims_get "
     "dist_graph_neighbors* comm_rank comm_size comm_group comm_compare comm_free comm_test_inter comm_remote_* "
     "comm_get_* comm_set_* win_get_* win_set_* win_shared_query register_datarep *_errhandler *_keyval *_attr *_c2f "
     "*_f2c *_c2f08 file_get_amode file_get_atomicity file_get_byte_offset file_get_group file_get_info "
     "file_get_position file_get_type_extent file_get_view status_f* comm_disconnect comm_attach_buffer "
     "comm_detach_buffer comm_flush_buffer comm_iflush_buffer win_attach win_detach remove_error_* delete_error_* "
     "get_hw_resource_info *_support *_errhandler_x comm_test_threadcomm comm_is_revoked comm_ack_failed "
     "comm_failure_* stream_create stream_free async_get_state"},
    {FunctionKind::file, "file_*"},
    {FunctionKind::one_sided, "win_* put get rput rget *accumulate fetch_and_op compare_and_swap",
     "the trace does not describe its window or its traffic"},
    {FunctionKind::other, "neighbor_* mrecv psend_init precv_init pready* parrived",
     "the trace does not hold its traffic"},
    {FunctionKind::other, "comm_spawn* comm_accept comm_connect comm_join *_port *_name",
     "processes outside the trace are not simulated"},
});

bool fits(std::string_view pattern, std::string_view name) {
  if (pattern.starts_with('*')) return name.ends_with(pattern.substr(1));
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

bool classify(std::string_view name, MpiFunction& function) {
  if (const auto* found = std::find(collective_names.begin(), collective_names.end(), name);
      found != collective_names.end()) {
    function.kind = FunctionKind::collective;
    function.collective = static_cast<Collective>(found - collective_names.begin());
    return true;
  }
  for (const Family& family : families) {
    const auto patterns = split(family.names, " ");
    if (std::none_of(patterns.begin(), patterns.end(), [&](auto pattern) { return fits(pattern, name); })) continue;
    function.kind = family.kind;
    function.why_not = family.why_not;
    if (name == "ssend") function.mode = SendMode::synchronous;
    if (name == "bsend") function.mode = SendMode::buffered;
    return true;
  }
  return false;
}

}  // namespace

std::string mpi_name(std::string_view bare) {
  std::string name = "MPI_" + std::string(bare);
  name[4] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[4])));
  return name;
}

std::optional<MpiFunction> mpi_function(std::string_view name) {
  const std::string lowered = lower(name);
  if (lowered.starts_with("mpio_")) return MpiFunction{std::string(name), FunctionKind::file};
  const bool is_extension = lowered.starts_with("mpix_");
  if (!lowered.starts_with("mpi_") && !is_extension) return std::nullopt;
  std::string_view bare = std::string_view(lowered).substr(is_extension ? 5 : 4);
  while (bare.ends_with('_')) bare.remove_suffix(1);
  if (bare.ends_with("_c")) bare.remove_suffix(2);
  if (bare.empty()) return std::nullopt;

  MpiFunction function{mpi_name(bare)};
  if (is_extension) function.name.insert(3, "X");
  if (classify(bare, function)) return function;
  if (bare.starts_with('i') && classify(bare.substr(1), function)) {
    function.nonblocking = true;
  } else if (bare.ends_with("_init") && classify(bare.substr(0, bare.size() - 5), function)) {
    function.persistent = true;
  } else {
    function.known = false;
    function.why_not = "the trace does not hold its traffic";
  }
  return function;
}

}  // namespace fabrisim
