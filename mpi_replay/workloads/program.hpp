#pragma once

#include <functional>
#include <optional>

#include "mpi_replay/trace/workload.hpp"

/// Workloads that are written directly as Operations, without any checks. The built-in benchmarks and the tests use
/// this to control every field of an operation. To write a generator, use skeleton.hpp instead.
namespace fabrisim {

/// Gives a rank's operation number `index`, or nothing once the rank has ended. It must keep no state.
using Program = std::function<std::optional<Operation>(RankId, std::int64_t index)>;

/// The program's operations must come from the functions below, which set the name of the MPI call for reports.
/// The world has the id 0, and `communicators` get the ids from 1 on.
std::unique_ptr<Workload> make_program(std::string name, std::uint32_t ranks, Program program,
                                       std::vector<Communicator> communicators = {});

/// Describes a workload whose operations come from the functions below. `communicators` starts with the world.
WorkloadInfo generated_info(std::string name, std::vector<Communicator> communicators);

/// A loop, in which `step(rank, iteration, number)` gives each of the `steps` operations of an iteration.
template <class Step>
Program repeat(std::int64_t iterations, std::uint32_t steps, Step step) {
  return [=](RankId rank, std::int64_t index) -> std::optional<Operation> {
    if (index >= iterations * steps) return std::nullopt;
    return step(rank, index / steps, static_cast<std::uint32_t>(index % steps));
  };
}

// Peers are world ranks. With a request, a call is the non-blocking form.
Operation send_to(RankId to, std::int32_t tag, Bytes bytes, RequestId request = blocking);
Operation receive_from(RankId from, std::int32_t tag, RequestId request = blocking);
Operation wait_for(RequestId request);
Operation access_to(RankId target, RmaCall call, Bytes bytes = {}, RequestId request = blocking);
Operation gpu_step(GpuStep step);
Operation write_stripe(std::uint32_t stripe, Bytes bytes, RequestId request);
/// A collective, on the world unless the caller changes `communicator`. `position` is the rank within that.
Operation take_part_in(Collective kind, std::uint32_t position, Bytes bytes, std::uint32_t root = 0);
/// The same under the name of its non-blocking call, unless the request is `blocking`.
Operation without_blocking(Operation collective, RequestId request);

}  // namespace fabrisim
