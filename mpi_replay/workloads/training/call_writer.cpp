#include "mpi_replay/workloads/training/call_writer.hpp"

#include <bit>

#include "mpi_replay/workloads/program.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim::training {
namespace {

constexpr RequestId input_request = 1;
/// Nothing waits for it: the allreduce that ends a step comes after every receive.
constexpr RequestId output_request = 2;
static_assert(output_request < first_free_request);

Bytes share_of_input(const TrainingJob& job) { return embedding_block(job).activation / job.degrees.tensor; }

}  // namespace

void CallWriter::collective(Collective kind, Partners group, Bytes whole, RequestId request) {
  if (is_alone_in(group)) return;
  const std::uint32_t blocks = kind == Collective::allreduce ? 1 : shape_of(group, job_.degrees).size;
  const Bytes block = value_size * divide_up(whole.count(), value_size.count() * blocks);
  Operation operation = take_part_in(kind, 0, block);
  operation.request = job_.overlaps ? request : blocking;
  add(operation, group, site_of(group));
}

void CallWriter::wait(Partners group, RequestId request) {
  if (job_.overlaps && !is_alone_in(group)) add(wait_for(request), Partners::nobody, site_of(group));
}

void CallWriter::expect_next_input() {
  if (job_.overlaps && job_.degrees.pipeline > 1)
    add(receive_from(0, 0, input_request), Partners::next_producer, TrainingSite::pipeline);
}

void CallWriter::take_input() {
  if (job_.overlaps) {
    add(wait_for(input_request), Partners::nobody, TrainingSite::pipeline);
  } else {
    add(receive_from(0, 0), Partners::producer, TrainingSite::pipeline);
  }
  if (job_.sequence_parallel || is_alone_in(Partners::tensor_group)) return;
  add(take_part_in(Collective::allgather, 0, share_of_input(job_)), Partners::tensor_group, TrainingSite::pipeline);
}

void CallWriter::send_output() {
  add(send_to(0, 0, share_of_input(job_), output_request), Partners::consumer, TrainingSite::pipeline);
}

StageCalls CallWriter::finish() {
  flush_work();
  return std::move(calls_);
}

TrainingSite CallWriter::site_of(Partners partners) const {
  switch (partners) {
    case Partners::tensor_group: return TrainingSite::tensor;
    case Partners::expert_group: return TrainingSite::expert;
    case Partners::data_group:
    case Partners::expert_data_group: return stage_ == 0 ? TrainingSite::first_stage_data : TrainingSite::data;
    case Partners::world: return TrainingSite::norm;
    default: return TrainingSite::pipeline;
  }
}

void CallWriter::flush_work() {
  const auto [flops, streamed] = std::exchange(pending_, {});
  if (flops == 0 && streamed.zero()) return;
  calls_.push_back({{.bytes = streamed, .amount = std::bit_cast<std::int64_t>(flops), .kind = OpKind::gpu_work}});
}

void CallWriter::add(Operation operation, Partners partners, TrainingSite site) {
  if (operation.bytes > size_limit) {
    throw InputError("a message of {} in {} passes the limit of {}; share the model among more GPUs",
                     show(operation.bytes), training_site_names.at(static_cast<std::size_t>(site)), show(size_limit));
  }
  flush_work();
  operation.site = static_cast<SiteId>(site);
  operation.element_bytes = element_size(value_size.count());
  operation.buffer.on_gpu = true;
  calls_.push_back({operation, partners});
}

}  // namespace fabrisim::training
