#include "mpi_replay/workloads/training/blocks.hpp"

#include <array>
#include <cmath>

namespace fabrisim::training {
namespace {

/// The share of the memory's bandwidth that the kernels below reach, with the gaps between them.
constexpr double streaming_efficiency = 0.55;

/// The bytes that kernels read and write for each element, if each takes its 16-bit operands and 8-bit masks once.
struct Streamed {
  double forward;
  double backward;
};
/// A norm, and bias, dropout and residual in one kernel. Backward, the norm reads its operands twice.
constexpr Streamed for_residual{4 + 7, 10 + 5 + 2 + 6};
/// The scores are written, pass through softmax and dropout, and are read by the next product.
constexpr Streamed for_score{2 + 4 + 5 + 2, 4 + 5 + 6 + 4};
constexpr Streamed for_gelu{4, 6 + 2};
constexpr Streamed for_swiglu{6, 10};
/// A token is copied to its place among an expert's inputs, and back.
constexpr Streamed for_routed{4 + 4, 4 + 6};
/// The loss takes five passes over the logits in 32 bits.
constexpr Streamed for_logit{6 + 4 + 8 + 8 + 4 + 8, 8 + 6};
constexpr Streamed for_embedded{4 + 7, 5 + 6};

/// Adam keeps a weight and two moments of 32 bits. It reads and writes them, and then copies the weight to 16 bits.
constexpr double streamed_for_update = 2 * 12 + 6;
/// A gradient is read for the norm and for the update, and then cleared.
constexpr double passes_over_gradient = 3;

GpuWork streaming(double bytes) { return {0, whole_bytes(bytes / streaming_efficiency)}; }

void add_streaming(Block& block, Streamed each, double elements) {
  block.forward = block.forward + streaming(each.forward * elements);
  block.backward = block.backward + streaming(each.backward * elements);
}

/// A product has a gradient for each of its two operands.
void add_products(Block& block, double flops) {
  block.forward.flops += flops;
  block.backward.flops += 2 * flops;
}

void add_first_product(Block& block, double flops) {
  block.forward.flops += flops;
  block.first_product = flops;
}

/// A job's sizes as reals, since their products pass any integer.
struct Extents {
  explicit Extents(const TrainingJob& job)
      : tokens(static_cast<double>(job.sequence) * job.micro_batch),
        hidden(job.model.hidden),
        tensor(job.degrees.tensor),
        residual(tokens * hidden / (job.sequence_parallel ? tensor : 1)),
        keys(hidden / job.model.heads * job.model.kv_heads),
        vocabulary(std::ceil(job.model.vocabulary / tensor)),
        router(job.model.experts > 1 ? hidden * job.model.experts : 0) {}

  double tokens;
  double hidden;
  double tensor;
  /// The elements between two blocks that one rank works on.
  double residual;
  /// The width of all keys, and of all values.
  double keys;
  /// One rank's share, padded.
  double vocabulary;
  /// The parameters that choose a token's experts.
  double router;

  [[nodiscard]] Bytes activation() const { return whole_bytes(tokens * hidden * value_size.real()); }
  /// A block keeps its norm's input and output, and its dropout's mask.
  [[nodiscard]] double kept_of_residual() const { return 5 * residual; }
};

double ffn_matrices(const Transformer& model) { return model.gated ? 3 : 2; }

/// Of one layer, with so many experts.
double layer_parameters(const TrainingJob& job, std::uint32_t experts) {
  const Extents size(job);
  return 2 * size.hidden * (size.hidden + size.keys) + size.router +
         experts * ffn_matrices(job.model) * size.hidden * job.model.ffn;
}

}  // namespace

Bytes whole_bytes(double count) {
  if (count > 0x1p60) throw InputError("the model is too large: one GPU's share of it passes 1 EiB");
  return Bytes(static_cast<std::int64_t>(std::ceil(count)));
}

Block embedding_block(const TrainingJob& job) {
  const Extents size(job);
  Block block{.kind = Block::Kind::embedding,
              .activation = size.activation(),
              .parameters = size.vocabulary * size.hidden,
              .kept = whole_bytes(size.residual)};
  add_streaming(block, for_embedded, size.residual);
  return block;
}

Block attention_block(const TrainingJob& job) {
  const Extents size(job);
  const double inputs = (size.hidden + 2 * size.keys) / size.tensor;
  const double outputs = size.hidden / size.tensor;
  // Every rank of a data group holds the router, so it counts here and not with the experts.
  Block block{.kind = Block::Kind::attention,
              .activation = size.activation(),
              .parameters = size.hidden * (inputs + outputs) + size.router};
  add_first_product(block, 2 * size.tokens * size.hidden * inputs);
  add_products(block, 2 * size.tokens * size.hidden * outputs);
  add_streaming(block, for_residual, size.residual);

  const double core_flops = 4 * size.tokens * job.sequence * outputs;
  const double scores = job.flash_attention ? 0 : size.tokens * job.sequence * job.model.heads / size.tensor;
  add_products(block, core_flops);
  add_streaming(block, for_score, scores);
  // It has not kept the scores, so it multiplies queries and keys again.
  if (job.flash_attention) block.backward.flops += core_flops / 2;
  const bool recomputes = job.recompute == Recompute::selective;
  if (recomputes) block.backward = block.backward + GpuWork{core_flops} + streaming(for_score.forward * scores);

  // Softmax's output, and dropout's mask and output.
  const double of_scores = 5 * scores;
  block.kept =
      whole_bytes(size.kept_of_residual() + 2 * size.tokens * (inputs + outputs) + (recomputes ? 0 : of_scores));
  block.scratch = whole_bytes(recomputes ? of_scores : 0);
  return block;
}

Block feed_forward_block(const TrainingJob& job) {
  const Transformer& model = job.model;
  const Extents size(job);
  const double width = model.ffn / size.tensor;
  const double tokens = size.tokens * model.top_k;
  const double routed = model.experts > 1 ? size.residual * model.top_k : 0;
  const std::uint32_t own_experts = model.experts / job.degrees.expert;
  Block block{.kind = Block::Kind::feed_forward,
              .activation = whole_bytes(size.activation().real() * model.top_k),
              .dispatched = whole_bytes(job.degrees.expert > 1 ? routed * value_size.real() : 0),
              .parameters = own_experts * ffn_matrices(model) * size.hidden * width,
              .kept = whole_bytes(size.kept_of_residual() + 2 * ffn_matrices(model) * tokens * width + 4 * routed)};
  const double product = 2 * tokens * size.hidden * width;
  add_first_product(block, (ffn_matrices(model) - 1) * product);
  add_products(block, product + 2 * size.residual / size.hidden * size.router);
  add_streaming(block, for_residual, size.residual);
  add_streaming(block, model.gated ? for_swiglu : for_gelu, tokens * width);
  add_streaming(block, for_routed, routed);
  return block;
}

Block output_block(const TrainingJob& job) {
  const Extents size(job);
  const double logits = size.tokens * size.vocabulary;
  // The last stage needs a copy of the embedding's weights, unless it is also the first.
  Block block{.kind = Block::Kind::output,
              .activation = size.activation(),
              .parameters = job.degrees.pipeline > 1 ? size.vocabulary * size.hidden : 0,
              .scratch = whole_bytes(size.kept_of_residual() + (2 + 4) * logits)};
  add_first_product(block, 2 * logits * size.hidden);
  add_streaming(block, for_logit, logits);
  return block;
}

std::vector<Block> blocks_of(const TrainingJob& job, std::uint32_t stage, std::uint32_t chunk) {
  std::vector<Block> blocks;
  if (stage == 0 && chunk == 0) blocks.push_back(embedding_block(job));
  const std::array layer{attention_block(job), feed_forward_block(job)};
  for (std::uint32_t i = 0; i < job.layers_a_chunk(); ++i) blocks.insert(blocks.end(), layer.begin(), layer.end());
  if (stage + 1 == job.degrees.pipeline && chunk + 1 == job.degrees.interleave) blocks.push_back(output_block(job));
  return blocks;
}

std::uint32_t replicas_of(const TrainingJob& job, const Block& block) {
  return job.degrees.data / (block.has_own_experts() ? job.degrees.expert : 1);
}

double updated_parameters(const TrainingJob& job, std::uint32_t stage) {
  double parameters = 0;
  for (std::uint32_t chunk = 0; chunk < job.degrees.interleave; ++chunk) {
    for (const Block& block : blocks_of(job, stage, chunk))
      parameters += block.parameters / (job.sharding == Sharding::none ? 1 : replicas_of(job, block));
  }
  return parameters;
}

GpuWork optimizer_work(const TrainingJob& job, std::uint32_t stage) {
  return streaming(updated_parameters(job, stage) * (streamed_for_update + passes_over_gradient * job.gradient.real()));
}

double model_parameters(const TrainingJob& job) {
  const Transformer& model = job.model;
  return model.layers * layer_parameters(job, model.experts) + static_cast<double>(model.vocabulary) * model.hidden;
}

double model_flops(const TrainingJob& job) {
  const Transformer& model = job.model;
  const double hidden = model.hidden;
  const double forward_a_token = model.layers * (2 * layer_parameters(job, model.top_k) + 4 * hidden * job.sequence) +
                                 2 * hidden * model.vocabulary;
  return 3 * forward_a_token * job.sequence * job.batch;
}

}  // namespace fabrisim::training
