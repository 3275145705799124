#pragma once

#include <vector>

#include "mpi_replay/workloads/training/training_job.hpp"

/// What one GPU computes, sends and keeps for each part of a transformer and one micro-batch. The parts are split as in
/// Megatron-LM (Shoeybi et al., 2019; Korthikanti et al., 2022), and values have 16 bits.
///
/// Limits: every matrix product reaches the GPU's one efficiency, however small it is. Experts get equal shares of the
/// tokens. Attention is counted without a saving for its causal mask.
namespace fabrisim::training {

inline constexpr Bytes value_size{2};

/// Rounds up. Throws InputError for more than any GPU could hold.
Bytes whole_bytes(double count);

struct GpuWork {
  /// Of matrix products.
  double flops = 0;
  /// What the other kernels' time is worth at the memory's full bandwidth.
  Bytes streamed{};

  friend GpuWork operator+(const GpuWork& a, const GpuWork& b) {
    return {a.flops + b.flops, whole_bytes(a.streamed.real() + b.streamed.real())};
  }
};

/// What lies between two collectives of a tensor group.
struct Block {
  enum class Kind : std::uint8_t { embedding, attention, feed_forward, output };

  Kind kind;
  GpuWork forward{};
  /// With what is recomputed selectively, but without the two gradients of the first product.
  GpuWork backward{};
  /// The FLOP of that product, and so of each of those gradients. Collectives can hide behind them.
  double first_product = 0;
  /// Its whole input or output. Experts have a copy of a token for each of its `top_k` visits.
  Bytes activation{};
  /// What each rank sends to the experts, itself included. It is 0 unless an expert group shares them out.
  Bytes dispatched{};
  double parameters = 0;
  /// From its forward pass until its backward pass, unless whole layers are recomputed.
  Bytes kept{};
  /// Further memory while it runs.
  Bytes scratch{};

  [[nodiscard]] bool has_own_experts() const { return !dispatched.zero(); }
};

Block embedding_block(const TrainingJob& job);
Block attention_block(const TrainingJob& job);
Block feed_forward_block(const TrainingJob& job);
/// With the loss.
Block output_block(const TrainingJob& job);

/// Those of a stage's chunk, in the order of the forward pass.
std::vector<Block> blocks_of(const TrainingJob& job, std::uint32_t stage, std::uint32_t chunk);

/// How many ranks hold the block's weights, or shards of them.
std::uint32_t replicas_of(const TrainingJob& job, const Block& block);
/// The parameters that a rank of the stage updates.
double updated_parameters(const TrainingJob& job, std::uint32_t stage);
GpuWork optimizer_work(const TrainingJob& job, std::uint32_t stage);

/// Of the whole model.
double model_parameters(const TrainingJob& job);
/// Of one step over all ranks, without anything that is recomputed. MFU counts these.
double model_flops(const TrainingJob& job);

}  // namespace fabrisim::training
