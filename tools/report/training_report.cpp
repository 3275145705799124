#include "tools/report/training_report.hpp"

#include "mpi_replay/scenario/training_figures.hpp"
#include "mpi_replay/workloads/training/blocks.hpp"
#include "mpi_replay/workloads/training/gpu_memory.hpp"
#include "mpi_replay/workloads/training/training.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

std::string layout_in_words(const Json& training) {
  const auto degree = [&](std::string_view name) { return json_number(training, "degrees", name); };
  std::string text =
      fmt::format("tensor {} x pipeline {} x data {}", degree("tensor"), degree("pipeline"), degree("data"));
  if (degree("interleave") > 1) text += fmt::format("; {} chunks a stage", degree("interleave"));
  if (degree("expert_parallel") > 1) text += fmt::format("; experts over {} ranks", degree("expert_parallel"));
  return text + fmt::format("; micro-batches: {}", json_number(training, "micro_batches"));
}

std::string memory_in_words(const Json& training) {
  const auto part = [&](std::string_view name) {
    return show(Bytes(std::llround(json_number(training, "memory_bytes", name))));
  };
  return fmt::format("{} of {} a GPU: weights and gradients {}, optimiser {}, activations {}", part("total"),
                     part("capacity"), part("weights"), part("optimizer"), part("activations"));
}

}  // namespace

void add_training(Report& report, const Result& result) {
  const auto* const own = as_training(*result.scenario().workload);
  if (own == nullptr) return;
  const training::TrainingJob& job = own->job();
  const TrainingTimes times = training_times_of(result);
  const training::GpuMemory memory = gpu_memory_of(job);
  const double tokens = static_cast<double>(job.batch) * job.sequence * job.steps;
  Json by_kind;
  for (std::size_t kind = 0; kind < parallelism_names.size(); ++kind)
    by_kind[std::string(parallelism_names.at(kind))] = times.exposed_by_kind.at(kind);
  report.data["mfu"] = mfu_of(*result.placed, result.time);
  report.data["exposed_s"] = times.exposed;
  report.data["training"] = {{"parameters", model_parameters(job)},
                             {"degrees",
                              {{"tensor", job.degrees.tensor},
                               {"pipeline", job.degrees.pipeline},
                               {"interleave", job.degrees.interleave},
                               {"data", job.degrees.data},
                               {"expert_parallel", job.degrees.expert}}},
                             {"micro_batches", job.micro_batches()},
                             {"steps", job.steps},
                             {"step_s", result.time / job.steps},
                             {"tokens_per_s", result.time.zero() ? 0 : tokens / to_seconds(result.time)},
                             {"compute_s", times.compute},
                             {"bubble_s", times.bubble},
                             {"exposed_s", by_kind},
                             {"memory_bytes",
                              {{"total", memory.total()},
                               {"weights", memory.weights},
                               {"optimizer", memory.optimizer},
                               {"activations", memory.activations},
                               {"runtime", memory.runtime},
                               {"capacity", result.machine().gpu.memory}}}};
  report.text += training_text(report.data);
}

std::string training_text(const Json& run) {
  const Json& training = json_field(run, "training");
  if (!training.is_object()) return "";
  const auto figure = [&](std::string_view name) { return json_number(training, name); };
  Table overview("ll");
  overview.row({"Model", fmt::format("{:.4g} billion parameters", figure("parameters") / 1e9)})
      .row({"Layout", layout_in_words(training)})
      .row({"Step", fmt::format("{}; {} tokens a second", show_seconds(figure("step_s")),
                                with_commas(std::llround(figure("tokens_per_s"))))})
      .row({"MFU", percent(json_number(run, "mfu"))})
      .row({"Memory", memory_in_words(training)});

  Table parts("lrr");
  const auto add_part = [&](const std::string& name, double seconds) {
    if (seconds > 0)
      parts.row({name, show_seconds(seconds / figure("steps")), percent(seconds / json_number(run, "time_s"))});
  };
  add_part("computing", figure("compute_s"));
  add_part("the pipeline's bubble", figure("bubble_s"));
  add_part("exposed communication", json_number(run, "exposed_s"));
  for (const auto& [kind, seconds] : json_members(training, "exposed_s")) add_part("  " + kind, json_number(seconds));
  return overview.section("Training") + parts.section("A step's time");
}

std::vector<std::string> training_verdict(const Json& run) {
  const Json& training = json_field(run, "training");
  const Json::object_t& by_kind = json_members(training, "exposed_s");
  if (by_kind.empty()) return {};
  const auto share = [&](double seconds) { return percent(seconds / json_number(run, "time_s")); };
  std::vector<std::string> sentences{fmt::format("A step takes {}, at an MFU of {}.",
                                                 show_seconds(json_number(training, "step_s")),
                                                 percent(json_number(run, "mfu")))};
  const auto& [kind, most] =
      *std::ranges::max_element(by_kind, {}, [](auto& part) { return json_number(part.second); });
  if (json_number(most) > 0) {
    sentences.push_back(
        fmt::format("Communication that no computing hides is {} of it, most of all for {} parallelism ({}).",
                    share(json_number(run, "exposed_s")), kind, share(json_number(most))));
  }
  if (const double bubble_s = json_number(training, "bubble_s"); bubble_s >= 0.01 * json_number(run, "time_s")) {
    sentences.push_back(fmt::format(
        "The pipeline's bubble is {}. No network shortens that, but more micro-batches or interleaving would.",
        share(bubble_s)));
  }
  return sentences;
}

}  // namespace fabrisim
