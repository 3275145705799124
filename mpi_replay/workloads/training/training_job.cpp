#include "mpi_replay/workloads/training/training_job.hpp"

#include <numeric>

#include "mpi_replay/trace/workload.hpp"
#include "sim/text.hpp"

namespace fabrisim::training {
namespace {

constexpr std::int64_t most_width = 1 << 20;
constexpr std::int64_t most_batch = 1 << 30;
constexpr std::int64_t most_passes = 10'000'000;
constexpr std::uint32_t usual_head_width = 128;

/// An option whose default follows from others; 0 if it is not given.
std::uint32_t count_if_given(Settings& options, const Parameter& option, std::int64_t most) {
  return options.has(option) ? options.count(option, {1, most}) : 0;
}

void read_model(Settings& options, Transformer& model) {
  model.layers = options.count({"layers", "24", "of the transformer"}, {1, 4096});
  model.hidden = options.count({"hidden", "2048", "its width"}, {1, most_width});
  model.heads = count_if_given(options, {"heads", "", "of attention; by default 128 wide"}, most_width);
  model.kv_heads = count_if_given(options, {"kv_heads", "", "heads of keys and values; by default all"}, most_width);
  model.ffn = count_if_given(options, {"ffn", "", "the feed-forward width; by default 4 x hidden"}, 4 * most_width);
  model.gated = options.flag({"gated", "false", "the feed-forward block has a third matrix, as with SwiGLU"});
  model.vocabulary = options.count({"vocabulary", "51200", "in tokens"}, {1, 16 * most_width});
  model.experts = options.count({"experts", "1", "feed-forward blocks in each layer"}, {1, 65536});
  model.top_k = count_if_given(options, {"top_k", "", "experts that each token visits; by default 2"}, 65536);
}

void read_degrees(Settings& options, Degrees& degrees) {
  degrees.tensor = options.count({"tensor", "1", "ranks that share each matrix"}, {1, 4096});
  degrees.pipeline = options.count({"pipeline", "1", "stages that share the layers"}, {1, 4096});
  degrees.interleave = options.count({"interleave", "1", "chunks of layers in each stage"}, {1, 4096});
  degrees.data = count_if_given(options, {"data", "", "copies of the model; by default 1, or from ranks"}, rank_limit);
  degrees.expert = count_if_given(
      options, {"expert_parallel", "", "ranks that share out the experts; by default the most"}, rank_limit);
}

void read_method(Settings& options, TrainingJob& job) {
  job.sequence = options.count({"sequence", "2048", "tokens in a sequence"}, {1, 16 * most_width});
  job.batch =
      count_if_given(options, {"batch", "", "sequences in a step; by default a micro-batch for each rank"}, most_batch);
  job.micro_batch = options.count({"micro_batch", "1", "sequences in one pass"}, {1, 65536});
  job.recompute = static_cast<Recompute>(
      options.choice({"recompute", "none", "what the backward pass computes again"}, {"none", "selective", "full"}));
  job.sharding = static_cast<Sharding>(
      options.choice({"sharding", "none", "what a data group shares out"}, {"none", "optimizer", "full"}));
  job.sequence_parallel = options.flag({"sequence_parallel", "false", "a tensor group also shares out the norms"});
  job.flash_attention = options.flag({"flash_attention", "false", "attention's scores never reach memory"});
  job.overlaps = options.flag({"overlap", "true", "communicate while computing, where the frameworks do"});
  job.gradient = Bytes(options.choice({"gradient_bits", "16", "as kept and sent"}, {"16", "32"}) == 0 ? 2 : 4);
  job.steps = options.count({"iterations", "1", "how many steps"}, {1, 1'000'000'000});
}

/// Refuses `key`, whose value is `whole`, unless that is a multiple of `part`.
void require_multiple(const Settings& options, const std::string& key, std::int64_t whole, std::string_view part_name,
                      std::int64_t part) {
  if (whole % part == 0) return;
  options.refuse(key, fmt::format("{} is not a multiple of {}, which is {}", whole, part_name, part));
}

void settle_ranks(const Settings& options, Degrees& degrees, std::uint32_t ranks) {
  const std::uint32_t a_copy = degrees.tensor * degrees.pipeline;
  if (degrees.data == 0) {
    require_multiple(options, "ranks", ranks, "tensor x pipeline", a_copy);
    degrees.data = std::max(1U, ranks / a_copy);
  }
  const std::int64_t product = std::int64_t{a_copy} * degrees.data;
  if (product > rank_limit)
    options.refuse("data", fmt::format("tensor x pipeline x data passes the limit of {}", with_commas(rank_limit)));
  if (ranks != 0 && ranks != product)
    options.refuse("ranks", fmt::format("tensor x pipeline x data is {}; leave out ranks or data", product));
}

void settle_widths(const Settings& options, TrainingJob& job) {
  Transformer& model = job.model;
  const std::uint32_t tensor = job.degrees.tensor;
  require_multiple(options, "hidden", model.hidden, "tensor", tensor);
  if (model.heads == 0) {
    // The widest heads up to the usual that the tensor group can share out.
    std::uint32_t width = usual_head_width;
    while (model.hidden / tensor % width != 0) --width;
    model.heads = model.hidden / width;
  }
  if (model.kv_heads == 0) model.kv_heads = model.heads;
  if (model.ffn == 0) model.ffn = 4 * model.hidden;
  require_multiple(options, "hidden", model.hidden, "heads", model.heads);
  require_multiple(options, "heads", model.heads, "tensor", tensor);
  if (model.heads % model.kv_heads != 0)
    options.refuse("kv_heads", fmt::format("{} does not divide the {} heads", model.kv_heads, model.heads));
  require_multiple(options, "kv_heads", model.kv_heads, "tensor", tensor);
  require_multiple(options, "ffn", model.ffn, "tensor", tensor);
  if (job.sequence_parallel) require_multiple(options, "sequence", job.sequence, "tensor", tensor);
}

void settle_experts(const Settings& options, Transformer& model, Degrees& degrees) {
  if (model.top_k == 0) model.top_k = std::min(2U, model.experts);
  if (model.top_k > model.experts)
    options.refuse("top_k", fmt::format("{} is more than experts, which is {}", model.top_k, model.experts));
  if (degrees.expert == 0) degrees.expert = std::gcd(model.experts, degrees.data);
  if (model.experts % degrees.expert != 0 || degrees.data % degrees.expert != 0) {
    options.refuse("expert_parallel", fmt::format("{} must divide both experts, which is {}, and data, which is {}",
                                                  degrees.expert, model.experts, degrees.data));
  }
}

void settle_pipeline(const Settings& options, TrainingJob& job) {
  const Degrees& degrees = job.degrees;
  const bool interleaves = degrees.interleave > 1;
  if (interleaves && degrees.pipeline == 1) options.refuse("interleave", "needs a pipeline of two stages or more");
  const std::int64_t chunks = std::int64_t{degrees.pipeline} * degrees.interleave;
  require_multiple(options, "layers", job.model.layers, interleaves ? "pipeline x interleave" : "pipeline", chunks);

  const std::int64_t at_once = std::int64_t{degrees.data} * job.micro_batch;
  job.has_fixed_batch = job.batch != 0;
  if (!job.has_fixed_batch) {
    // It is the same for every layout of so many ranks, so that their times compare.
    const std::int64_t batch = std::int64_t{degrees.ranks()} * job.micro_batch;
    if (batch > most_batch) options.refuse("micro_batch", "the batch passes the limit of " + with_commas(most_batch));
    job.batch = static_cast<std::uint32_t>(batch);
  }
  require_multiple(options, "batch", job.batch, "data x micro_batch", at_once);
  const std::string gives = "it gives each pipeline " + with_commas(job.micro_batches()) + " micro-batches";
  if (interleaves && job.micro_batches() % degrees.pipeline != 0)
    options.refuse("batch",
                   fmt::format("{}, and interleave needs a multiple of its {} stages", gives, degrees.pipeline));
  if (chunks * job.micro_batches() > most_passes)
    options.refuse("batch", fmt::format("{}, past the limit of {}", gives, with_commas(most_passes / chunks)));
}

}  // namespace

TrainingJob read_training_job(Settings& options) {
  TrainingJob job;
  const std::uint32_t ranks = count_if_given(options, {"ranks", "", "how many GPUs; it decides data"}, rank_limit);
  read_model(options, job.model);
  read_degrees(options, job.degrees);
  read_method(options, job);
  // A misspelt option would else show as one that does not fit.
  options.refuse_unknown_keys();
  settle_ranks(options, job.degrees, ranks);
  settle_widths(options, job);
  settle_experts(options, job.model, job.degrees);
  settle_pipeline(options, job);
  return job;
}

}  // namespace fabrisim::training
