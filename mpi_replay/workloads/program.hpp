#pragma once

#include <functional>
#include <optional>

#include "mpi_replay/trace/workload.hpp"
#include "sim/settings/settings.hpp"

namespace fabrisim {

/// A rank's operation by its index; nothing from the end on. It keeps no state, so a rank costs only a counter.
using Program = std::function<std::optional<Operation>(RankId, std::int64_t index)>;

/// A workload that computes its operations. They must come from the functions below, which name their calls.
/// `communicators` get the ids from 1 on.
std::unique_ptr<Workload> make_program(std::string name, std::uint32_t ranks, Program program,
                                       std::vector<Communicator> communicators = {}, bool needs_gpus = false);

/// So many iterations of so many steps.
template <class Step>
Program repeat(std::int64_t iterations, std::uint32_t steps, Step step) {
  return [=](RankId rank, std::int64_t index) -> std::optional<Operation> {
    if (index >= iterations * steps) return std::nullopt;
    return step(rank, index / steps, static_cast<std::uint32_t>(index % steps));
  };
}

Operation send_to(RankId to, std::int32_t tag, Bytes bytes, RequestId request = blocking);
Operation receive_from(RankId from, std::int32_t tag, RequestId request = blocking);
Operation wait_for(RequestId request);
Operation access_to(RankId target, RmaCall call, Bytes bytes = {}, RequestId request = blocking);
Operation gpu_step(GpuStep step);
/// On the world, unless the caller changes `communicator`.
Operation take_part_in(Collective kind, std::uint32_t position, Bytes bytes, std::uint32_t root = 0);

/// Options that most generators have.
std::uint32_t read_ranks(Settings& options);
std::uint32_t read_iterations(Settings& options, const std::string& fallback);
Time read_compute(Settings& options);

}  // namespace fabrisim
