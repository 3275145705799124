#include "mpi_replay/workloads/program.hpp"

#include "mpi_replay/trace/mpi_function.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {
namespace {

/// Indices into the `call_names` of `generated_info`.
enum Call : CallId {
  send_call,
  isend_call,
  receive_call,
  irecv_call,
  wait_call,
  access_call,
  write_call,
  first_collective_call
};

class ProgramStream final : public OperationStream {
 public:
  ProgramStream(const Program& program, std::uint32_t ranks) : program_(program), next_(ranks) {}

  bool next(RankId rank, Operation& operation) override {
    const auto made = program_(rank, next_[rank]++);
    if (made) operation = *made;
    return made.has_value();
  }
  void rewind(RankId rank) override { next_[rank] = 0; }

  /// Finds the length of the program by bisection.
  [[nodiscard]] double share_done(RankId rank, double of_last) const override {
    std::int64_t last = 0;
    for (std::int64_t step = std::int64_t{1} << 40U; step > 0; step /= 2)
      last += program_(rank, last + step) ? step : 0;
    return std::max(static_cast<double>(next_[rank] - 1) + of_last, 0.0) / static_cast<double>(last + 1);
  }

 private:
  const Program& program_;
  std::vector<std::int64_t> next_;
};

class ProgramWorkload final : public Workload {
 public:
  ProgramWorkload(WorkloadInfo info, Program program) : Workload(std::move(info)), program_(std::move(program)) {}
  [[nodiscard]] std::unique_ptr<OperationStream> open() const override {
    return std::make_unique<ProgramStream>(program_, info().ranks);
  }
  [[nodiscard]] std::uint64_t fingerprint() const override { return hash_of_text(info().name); }

 private:
  Program program_;
};

}  // namespace

WorkloadInfo generated_info(std::string name, std::vector<Communicator> communicators) {
  WorkloadInfo info;
  info.name = std::move(name);
  info.format = "generator";
  info.is_generated = true;
  info.ranks = communicators.front().size();
  info.communicators = std::move(communicators);

  info.call_names = {"MPI_Send",    "MPI_Isend",        "MPI_Recv",       "MPI_Irecv",
                     "MPI_Waitall", "a one-sided call", "MPI_File_iwrite"};
  for (const std::string_view collective : collective_names) info.call_names.push_back(mpi_name(collective));
  for (const std::string_view collective : collective_names)
    info.call_names.push_back("MPI_I" + std::string(collective));
  return info;
}

std::unique_ptr<Workload> make_program(std::string name, std::uint32_t ranks, Program program,
                                       std::vector<Communicator> communicators) {
  communicators.insert(communicators.begin(), Communicator::world(ranks));
  return std::make_unique<ProgramWorkload>(generated_info(std::move(name), std::move(communicators)),
                                           std::move(program));
}

Operation send_to(RankId to, std::int32_t tag, Bytes bytes, RequestId request) {
  const CallId call = request == blocking ? send_call : isend_call;
  return {.bytes = bytes, .request = request, .peer = to, .tag = tag, .call = call, .kind = OpKind::send};
}

Operation receive_from(RankId from, std::int32_t tag, RequestId request) {
  const CallId call = request == blocking ? receive_call : irecv_call;
  return {.request = request, .peer = from, .tag = tag, .call = call, .kind = OpKind::receive};
}

Operation wait_for(RequestId request) { return {.request = request, .call = wait_call, .kind = OpKind::wait}; }

Operation access_to(RankId target, RmaCall call, Bytes bytes, RequestId request) {
  return {
      .bytes = bytes, .request = request, .peer = target, .call = access_call, .kind = OpKind::one_sided, .rma = call};
}

Operation gpu_step(GpuStep step) { return {.amount = static_cast<std::int64_t>(step), .kind = OpKind::gpu}; }

Operation write_stripe(std::uint32_t stripe, Bytes bytes, RequestId request) {
  return {.bytes = bytes, .request = request, .peer = stripe, .call = write_call, .kind = OpKind::write};
}

Operation take_part_in(Collective kind, std::uint32_t position, Bytes bytes, std::uint32_t root) {
  const auto call = static_cast<CallId>(first_collective_call + static_cast<CallId>(kind));
  return {
      .bytes = bytes, .peer = root, .position = position, .call = call, .kind = OpKind::collective, .collective = kind};
}

Operation without_blocking(Operation collective, RequestId request) {
  collective.request = request;
  if (request != blocking) collective.call = static_cast<CallId>(collective.call + collective_names.size());
  return collective;
}

}  // namespace fabrisim
