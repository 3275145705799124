#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <tuple>

#include "call.hpp"

namespace fabrisim::recorder {

namespace {

// What the library calls for itself is not the program's.
thread_local bool inside = false;

}  // namespace

Function real_function(const char* name) {
  void* const found = dlsym(RTLD_NEXT, name);
  if (found == nullptr) {
    static_cast<void>(std::fprintf(stderr, "fabrisim: the program's MPI has no %s\n", name));
    std::abort();
  }
  return reinterpret_cast<Function>(found);
}

int intercept(const char* name, Function real, const Words& words, Handler handler) {
  Call call(name, real, words);
  if (inside) return call.pass_on();
  inside = true;
  handler(call);
  inside = false;
  return call.finish();
}

std::uint64_t bytes_of(int count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) PMPI_Type_size_x(type, &size);
  return static_cast<std::uint64_t>(size * count);
}

std::uint64_t Call::bytes(std::size_t index) const { return bytes_of(get<int>(index), get<MPI_Datatype>(index + 1)); }

MPI_Status* Call::statuses(std::size_t index, int count) {
  auto* given = get<MPI_Status*>(index);
  if (given != MPI_STATUS_IGNORE) return given;
  if (count > 1) statuses_.resize(static_cast<std::size_t>(count));
  given = count > 1 ? statuses_.data() : &one_status_;
  words_[index] = reinterpret_cast<Word>(given);
  return given;
}

int Call::pass_on() const { return std::apply(real_, words_); }

bool Call::run(const int* flag) {
  Journal& log = journal();
  const std::uint64_t start = log.now();
  result_ = pass_on();
  end_ = log.now();
  lock_ = std::unique_lock(log.mutex);
  if (!log.is_open()) return false;
  if (flag != nullptr && *flag == 0) {
    log.fold_poll(name_, end_ - start);
    return false;
  }
  log.enter(name_, start);
  entered_ = true;
  return result_ == MPI_SUCCESS;
}

bool Call::run_with_callbacks() {
  inside = false;
  const bool more = run();
  inside = true;
  return more;
}

int Call::finish() const {
  if (entered_ && journal().is_open()) journal().leave(end_);
  return result_;
}

void Call::begin(Entry start, Entries& endings) {
  start.request = journal().new_request();
  journal().add(start);
  if (start.kind == Kind::isend) start.kind = Kind::isend_complete;
  if (start.kind == Kind::irecv_request) start.kind = Kind::irecv;
  if (start.kind == Kind::icollective_request) start.kind = Kind::icollective;
  endings.push_back(start);
}

namespace {

/// With the other family's handles, the recorder would crash the program.
void require_own_family() {
  std::array<char, 16384> version{};
  int length = 0;
  PMPI_Get_library_version(version.data(), &length);
  const char* const other_family = std::is_pointer_v<MPI_Comm> ? "MPICH" : "Open MPI";
  if (std::strstr(version.data(), other_family) == nullptr) return;
  static_cast<void>(std::fprintf(
      stderr,
      "fabrisim: this recorder is for another MPI than the program's (%.40s); use its own launcher or --recorder\n",
      version.data()));
  std::_Exit(2);
}

void initialise(Call& call) {
  require_own_family();
  call.run();
  Journal& log = journal();
  log.open();
  if (!log.is_open()) return;
  log.enter("MPI_Init", log.now());
  log.leave(log.now());
}

void finalise(Call& call) {
  call.run_with_callbacks();
  if (journal().is_open()) journal().leave(journal().now());
  journal().close();
}

void control(Call& call) {
  const int level = call.get<int>(0);
  if (call.run() && (level == 0 || level == 1)) journal().add({Kind::mark, 0, 0, static_cast<std::uint32_t>(level)});
}

/// Replay knows from the name whether the call is harmless, or must be reported.
void name_only(Call& call) { call.run(); }

}  // namespace

FABRISIM_WRAP(Init, initialise)
FABRISIM_WRAP(Init_thread, initialise)
FABRISIM_WRAP(Finalize, finalise)
FABRISIM_WRAP(Pcontrol, control)

FABRISIM_WRAP(Buffer_detach, name_only)
FABRISIM_WRAP(Comm_spawn, name_only)
FABRISIM_WRAP(Comm_spawn_multiple, name_only)
FABRISIM_WRAP(Comm_accept, name_only)
FABRISIM_WRAP(Comm_connect, name_only)
FABRISIM_WRAP(Comm_join, name_only)
FABRISIM_WRAP(File_open, name_only)
FABRISIM_WRAP(File_close, name_only)
FABRISIM_WRAP(File_sync, name_only)
FABRISIM_WRAP(File_set_view, name_only)
FABRISIM_WRAP(File_set_size, name_only)
FABRISIM_WRAP(File_read, name_only)
FABRISIM_WRAP(File_read_all, name_only)
FABRISIM_WRAP(File_read_at, name_only)
FABRISIM_WRAP(File_read_at_all, name_only)
FABRISIM_WRAP(File_read_shared, name_only)
FABRISIM_WRAP(File_read_ordered, name_only)
FABRISIM_WRAP(File_write, name_only)
FABRISIM_WRAP(File_write_all, name_only)
FABRISIM_WRAP(File_write_at, name_only)
FABRISIM_WRAP(File_write_at_all, name_only)
FABRISIM_WRAP(File_write_shared, name_only)
FABRISIM_WRAP(File_write_ordered, name_only)

#if MPI_VERSION >= 4
#define FABRISIM_MARK(NAME) FABRISIM_WRAP(NAME, unrecorded)
#define FABRISIM_MARK_FORMS(NAME, NONBLOCKING) \
  FABRISIM_MARK(NAME##_c) FABRISIM_MARK(NONBLOCKING##_c) FABRISIM_MARK(NAME##_init) FABRISIM_MARK(NAME##_init_c)
#define FABRISIM_MARK_LARGE(NAME, NONBLOCKING) FABRISIM_MARK(NAME##_c) FABRISIM_MARK(NONBLOCKING##_c)

namespace {

void unrecorded(Call& call) {
  if (call.run()) journal().add({Kind::unrecorded});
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
