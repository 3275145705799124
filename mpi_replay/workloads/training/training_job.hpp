#pragma once

#include "sim/settings/settings.hpp"

namespace fabrisim::training {

/// A decoder-only transformer, whose output layer shares the embedding's weights.
struct Transformer {
  std::uint32_t layers = 0;
  std::uint32_t hidden = 0;
  std::uint32_t heads = 0;
  std::uint32_t kv_heads = 0;
  /// The width of the feed-forward block, or of each expert.
  std::uint32_t ffn = 0;
  /// That block has a third matrix, as with SwiGLU.
  bool gated = false;
  std::uint32_t vocabulary = 0;
  /// 1 in a dense model.
  std::uint32_t experts = 1;
  std::uint32_t top_k = 1;
};

/// The degrees of parallelism. As in Megatron-LM, ranks count through a tensor group first, then through an expert
/// group, a data group, and the pipeline's stages.
struct Degrees {
  std::uint32_t tensor = 1;
  std::uint32_t pipeline = 1;
  /// The chunks of layers that each stage holds.
  std::uint32_t interleave = 1;
  std::uint32_t data = 1;
  /// So many ranks of a data group share out the experts.
  std::uint32_t expert = 1;

  [[nodiscard]] std::uint32_t ranks_a_stage() const { return tensor * data; }
  [[nodiscard]] std::uint32_t ranks() const { return ranks_a_stage() * pipeline; }
};

/// What the backward pass computes again, so that it need not be kept: nothing, attention's scores, or whole layers.
enum class Recompute : std::uint8_t { none, selective, full };
/// What a data group shares out: nothing, the optimiser's state (ZeRO-1), or weights and gradients too (FSDP).
enum class Sharding : std::uint8_t { none, optimizer, full };

/// The options of the generator `train`, which fit each other.
struct TrainingJob {
  Transformer model;
  Degrees degrees;
  /// In tokens.
  std::uint32_t sequence = 0;
  /// In sequences: of a step over all ranks, and of one pass through the model.
  std::uint32_t batch = 0;
  std::uint32_t micro_batch = 1;
  /// Without that, the batch grows with the ranks.
  bool has_fixed_batch = false;
  Recompute recompute = Recompute::none;
  Sharding sharding = Sharding::none;
  bool sequence_parallel = false;
  bool flash_attention = false;
  bool overlaps = true;
  /// Of one gradient, as it is kept and sent.
  Bytes gradient{};
  std::uint32_t steps = 1;

  /// That each pipeline takes in a step.
  [[nodiscard]] std::uint32_t micro_batches() const { return batch / degrees.data / micro_batch; }
  [[nodiscard]] std::uint32_t layers_a_chunk() const { return model.layers / degrees.pipeline / degrees.interleave; }
};

/// Throws InputError for an unknown option, or for options that do not fit each other.
TrainingJob read_training_job(Settings& options);

}  // namespace fabrisim::training
