#include "mpi_replay/workloads/training/gpu_memory.hpp"

#include <algorithm>

#include "mpi_replay/workloads/training/blocks.hpp"
#include "mpi_replay/workloads/training/pipeline_schedule.hpp"

namespace fabrisim::training {
namespace {

constexpr Bytes runtime_allowance = mebibytes(2048);
/// A weight and two moments of 32 bits.
constexpr double optimizer_state = 12;

double bytes_of_weights(const TrainingJob& job, std::uint32_t stage) {
  const double each = (value_size + job.gradient).real();
  const double layer = attention_block(job).parameters + feed_forward_block(job).parameters;
  const bool is_at_an_end = stage == 0 || stage + 1 == job.degrees.pipeline;
  const double vocabulary = is_at_an_end ? embedding_block(job).parameters : 0;
  if (job.sharding != Sharding::full || job.degrees.data == 1)
    return each * (layer * job.layers_a_chunk() * job.degrees.interleave + vocabulary);
  // Beside its shards it has the vocabulary, the layer at work and the next one's weights in full.
  return each * (updated_parameters(job, stage) + vocabulary + layer) + value_size.real() * layer;
}

double bytes_of_activations(const TrainingJob& job, std::uint32_t stage) {
  const Block attention = attention_block(job);
  const double whole_layer = (attention.kept + feed_forward_block(job).kept).real();
  const double input = attention.activation.real() / (job.sequence_parallel ? job.degrees.tensor : 1);
  const bool keeps_only_inputs = job.recompute == Recompute::full;
  const double a_pass = job.layers_a_chunk() * (keeps_only_inputs ? input : whole_layer) +
                        (stage == 0 ? embedding_block(job).kept.real() : 0);
  const double at_work = std::max(keeps_only_inputs ? whole_layer : attention.scratch.real(),
                                  stage + 1 == job.degrees.pipeline ? output_block(job).scratch.real() : 0);
  return PipelineSchedule(job).most_in_flight(stage) * a_pass + at_work;
}

GpuMemory memory_of_stage(const TrainingJob& job, std::uint32_t stage) {
  return {whole_bytes(bytes_of_weights(job, stage)), whole_bytes(optimizer_state * updated_parameters(job, stage)),
          whole_bytes(bytes_of_activations(job, stage)), runtime_allowance};
}

}  // namespace

GpuMemory gpu_memory_of(const TrainingJob& job) {
  // A stage between the two ends has fewer weights than the first, and no more passes in flight.
  return std::ranges::max({memory_of_stage(job, 0), memory_of_stage(job, job.degrees.pipeline - 1)}, {},
                          &GpuMemory::total);
}

}  // namespace fabrisim::training
