#include "mpi_replay/workloads/training/stage_program.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "mpi_replay/workloads/training/call_writer.hpp"

namespace fabrisim::training {
namespace {

constexpr RequestId tensor_request = first_free_request;
/// With full sharding. Each is followed by another, for the experts' group.
constexpr RequestId gather_request = tensor_request + 1;
constexpr RequestId scatter_request = gather_request + 2;
constexpr RequestId first_bucket_request = scatter_request + 2;

constexpr std::array groups_of_replicas{Partners::data_group, Partners::expert_data_group};
/// The index among those of the group that holds the block's weights.
RequestId replicas_index(const Block& block) { return block.has_own_experts() ? 1 : 0; }

/// Parameters of a chunk whose gradients are reduced in one collective.
struct Bucket {
  /// The first block that has some of them. It is the last that the backward pass reaches.
  const Block* first = nullptr;
  double parameters = 0;
  RequestId request = blocking;

  [[nodiscard]] Partners group() const { return groups_of_replicas.at(replicas_index(*first)); }
  [[nodiscard]] Bytes size(Bytes each) const { return whole_bytes(parameters * each.real()); }
};

/// In the order of the backward pass. As in Megatron-LM, a bucket is closed at 40 million parameters, or at a million
/// for each rank of the data group.
std::vector<Bucket> buckets_of(const TrainingJob& job, std::span<const Block> blocks, RequestId& next_request) {
  if (job.sharding == Sharding::full) return {};
  const double full = 1e6 * std::max(40U, job.degrees.data);
  std::vector<Bucket> buckets;
  std::array<Bucket, groups_of_replicas.size()> open{};
  const auto close = [&](Bucket& bucket) {
    bucket.request = next_request++;
    buckets.push_back(std::exchange(bucket, {}));
  };
  for (const Block& block : std::views::reverse(blocks)) {
    Bucket& bucket = open.at(replicas_index(block));
    bucket = {&block, bucket.parameters + block.parameters};
    if (bucket.parameters >= full) close(bucket);
  }
  for (Bucket& bucket : open) {
    if (bucket.parameters > 0) close(bucket);
  }
  std::ranges::sort(buckets, std::greater(), &Bucket::first);
  return buckets;
}

/// The embedding, a whole layer, or the output: what is recomputed or gathered at once.
using Module = std::span<const Block>;

bool is_layer(Module module) { return module.front().kind == Block::Kind::attention; }

std::vector<Module> modules_of(std::span<const Block> blocks) {
  std::vector<Module> modules;
  while (!blocks.empty()) {
    modules.push_back(blocks.first(is_layer(blocks) ? 2 : 1));
    blocks = blocks.subspan(modules.back().size());
  }
  return modules;
}

/// Writes one pass through a chunk.
class PassWriter {
 public:
  /// `buckets` are those that the pass waits for or reduces.
  PassWriter(const TrainingJob& job, std::uint32_t stage, Pass pass, std::span<const Bucket> buckets)
      : job_(job), stage_(stage), pass_(pass), buckets_(buckets), out_(job, stage) {}

  StageCalls write(std::span<const Block> blocks) {
    std::vector<Module> modules = modules_of(blocks);
    if (pass_.is_backward) std::ranges::reverse(modules);
    const PipelineSchedule schedule(job_);
    start_gathering(modules.front());
    if (schedule.has_input(stage_, pass_)) out_.take_input();
    out_.expect_next_input();
    for (std::size_t i = 0; i < modules.size(); ++i) {
      finish_gathering(modules[i]);
      if (i + 1 < modules.size()) start_gathering(modules[i + 1]);
      if (pass_.is_backward) {
        go_backward(modules[i]);
      } else {
        go_forward(modules[i]);
      }
    }
    if (schedule.has_output(stage_, pass_)) out_.send_output();
    return out_.finish();
  }

 private:
  /// With full sharding, calls `action` for each group that holds some of the module, with its index and how much.
  void for_each_holder(Module module, auto action) const {
    if (job_.sharding != Sharding::full) return;
    std::array<double, groups_of_replicas.size()> parameters{};
    for (const Block& block : module) parameters.at(replicas_index(block)) += block.parameters;
    for (RequestId index = 0; index < parameters.size(); ++index) {
      if (parameters.at(index) > 0) action(groups_of_replicas.at(index), index, parameters.at(index));
    }
  }

  /// FSDP drops a layer's weights after its forward pass, but keeps the vocabulary's.
  [[nodiscard]] bool gathers(Module module) const { return !pass_.is_backward || is_layer(module); }

  void start_gathering(Module module) {
    if (!gathers(module)) return;
    for_each_holder(module, [&](Partners group, RequestId index, double parameters) {
      out_.collective(Collective::allgather, group, whole_bytes(parameters * value_size.real()),
                      gather_request + index);
    });
  }

  void finish_gathering(Module module) {
    if (!gathers(module)) return;
    for_each_holder(module, [&](Partners group, RequestId index, double) { out_.wait(group, gather_request + index); });
  }

  void go_forward(Module module) {
    for (const Block& block : module) {
      if (const Bucket* const bucket = bucket_from(block)) out_.wait(bucket->group(), bucket->request);
      forward(block);
    }
  }

  void go_backward(Module module) {
    if (job_.recompute == Recompute::full && is_layer(module)) {
      for (const Block& block : module) forward(block);
    }
    const Collective reduction =
        job_.sharding == Sharding::none ? Collective::allreduce : Collective::reduce_scatter_block;
    for (const Block& block : std::views::reverse(module)) {
      backward(block);
      if (const Bucket* const bucket = bucket_from(block))
        out_.collective(reduction, bucket->group(), bucket->size(job_.gradient), bucket->request);
    }
    for_each_holder(module, [&](Partners group, RequestId index, double parameters) {
      // There is room for the whole gradients of one module at a time.
      out_.wait(group, scatter_request + index);
      out_.collective(reduction, group, whole_bytes(parameters * job_.gradient.real()), scatter_request + index);
    });
  }

  [[nodiscard]] const Bucket* bucket_from(const Block& block) const {
    const auto found = std::ranges::find(buckets_, &block, &Bucket::first);
    return found == buckets_.end() ? nullptr : &*found;
  }

  void forward(const Block& block) {
    exchange_tokens(block);
    if (block.kind != Block::Kind::embedding) gather_sequence(block);
    out_.work(block.forward);
    if (block.kind == Block::Kind::output) {
      // Three 32-bit figures of each token make up the loss.
      out_.collective(Collective::allreduce, Partners::tensor_group, Bytes(12) * job_.sequence * job_.micro_batch);
    } else {
      out_.collective(tensor_sum(), Partners::tensor_group, block.activation);
    }
    exchange_tokens(block);
  }

  void backward(const Block& block) {
    exchange_tokens(block);
    if (block.kind != Block::Kind::output) gather_sequence(block);
    out_.work(block.backward);
    if (block.kind == Block::Kind::embedding) return;
    // The input's gradient comes first, and is summed during the weights'. That needs the whole input again.
    if (job_.sequence_parallel) {
      beside_gradient(Collective::allgather, block);
    } else {
      out_.work({block.first_product});
    }
    beside_gradient(tensor_sum(), block);
    exchange_tokens(block);
  }

  [[nodiscard]] Collective tensor_sum() const {
    return job_.sequence_parallel ? Collective::reduce_scatter_block : Collective::allreduce;
  }

  void gather_sequence(const Block& block) {
    if (job_.sequence_parallel) out_.collective(Collective::allgather, Partners::tensor_group, block.activation);
  }

  void exchange_tokens(const Block& block) {
    if (block.has_own_experts()) out_.collective(Collective::alltoall, Partners::expert_group, block.dispatched);
  }

  void beside_gradient(Collective kind, const Block& block) {
    out_.collective(kind, Partners::tensor_group, block.activation, tensor_request);
    out_.work({block.first_product});
    out_.wait(Partners::tensor_group, tensor_request);
  }

  const TrainingJob& job_;
  std::uint32_t stage_;
  Pass pass_;
  std::span<const Bucket> buckets_;
  CallWriter out_;
};

/// Once the gradients are reduced: the two copies of the embedding agree, and all ranks learn the norm to clip by.
void write_update(CallWriter& out, const TrainingJob& job, std::uint32_t stage) {
  if (stage == 0 || stage + 1 == job.degrees.pipeline) {
    const double own = embedding_block(job).parameters / (job.sharding == Sharding::full ? job.degrees.data : 1);
    out.collective(Collective::allreduce, Partners::both_ends, whole_bytes(own * job.gradient.real()));
  }
  out.collective(Collective::allreduce, Partners::world, Bytes(4));
  out.work(optimizer_work(job, stage));
}

}  // namespace

GroupShape shape_of(Partners group, const Degrees& degrees) {
  switch (group) {
    case Partners::tensor_group: return {1, degrees.tensor};
    case Partners::expert_group: return {degrees.tensor, degrees.expert};
    case Partners::data_group: return {degrees.tensor, degrees.data};
    case Partners::expert_data_group:
      if (degrees.expert == 1) return {};
      return {degrees.tensor * degrees.expert, degrees.data / degrees.expert};
    case Partners::both_ends:
      if (degrees.pipeline == 1) return {};
      return {degrees.ranks() - degrees.ranks_a_stage(), 2};
    case Partners::world: return {1, degrees.ranks()};
    default: return {};
  }
}

StageProgram::StageProgram(const TrainingJob& job, std::uint32_t stage) : micro_batches_(job.micro_batches()) {
  CallWriter opening(job, stage);
  CallWriter closing(job, stage);
  opening.expect_next_input();
  RequestId next_request = first_bucket_request;
  for (std::uint32_t chunk = 0; chunk < job.degrees.interleave; ++chunk) {
    const std::vector<Block> blocks = blocks_of(job, stage, chunk);
    const std::vector<Bucket> buckets = buckets_of(job, blocks, next_request);
    // The weights that the last step updated are gathered during this one's first forward passes.
    const auto gathered = std::span(buckets).first(job.sharding == Sharding::optimizer ? buckets.size() : 0);
    for (const Bucket& bucket : std::views::reverse(gathered))
      opening.collective(Collective::allgather, bucket.group(), bucket.size(value_size), bucket.request);
    const auto calls = [&](bool is_backward, std::span<const Bucket> own) {
      return PassWriter(job, stage, {is_backward, chunk}, own).write(blocks);
    };
    chunks_.push_back({calls(false, gathered), calls(false, {}), calls(true, {}), calls(true, buckets)});
    for (const Bucket& bucket : buckets) closing.wait(bucket.group(), bucket.request);
  }
  for (RequestId index = 0; job.sharding == Sharding::full && index < groups_of_replicas.size(); ++index)
    closing.wait(groups_of_replicas.at(index), scatter_request + index);
  write_update(closing, job, stage);
  opening_ = opening.finish();
  closing_ = closing.finish();
}

const StageCalls& StageProgram::calls_of(const Pass& pass) const {
  const Chunk& chunk = chunks_[pass.chunk];
  if (pass.is_backward) return pass.micro_batch + 1 == micro_batches_ ? chunk.last_backward : chunk.backward;
  return pass.micro_batch == 0 ? chunk.first_forward : chunk.forward;
}

}  // namespace fabrisim::training
