#include "tools/report/stored_scenario.hpp"
#include "models/placement/job_log.hpp"
#include "mpi_replay/scenario/placed_scenario.hpp"
#include "mpi_replay/workloads/load.hpp"
#include "sim/io/files.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/sketch.hpp"

namespace fabrisim {
namespace {

/// By Buffers.
constexpr auto buffer_names = std::to_array<std::string_view>({"unstated", "host", "gpu"});

Json slots_json(const Placement& slots) {
  Json::array_t all;
  for (const RankSlot slot : slots)
    all.push_back({{"node", slot.node},
                   {"nic", slot.nic},
                   {"gpu", slot.gpu},
                   {"nic_is_near_gpu", slot.nic_is_near_gpu},
                   {"core", slot.core}});
  return all;
}

Json workload_json(const Workload* workload) {
  if (workload == nullptr || workload->source.text.empty()) return {};
  return {{"source", workload->source.text}, {"region", workload->source.region}};
}

Json mix_json(const std::optional<JobMix>& mix) {
  if (!mix) return {};
  Json::array_t entries;
  for (const auto& [workload, share, ranks_per_node, compute_scale] : mix->workloads) {
    entries.push_back({{"workload", workload_json(workload.get())},
                       {"share", share},
                       {"ranks_per_node", ranks_per_node},
                       {"compute_scale", compute_scale}});
  }
  return {{"log", mix->log ? mix->log->path : ""}, {"workloads", entries}, {"is_quiet", mix->is_quiet}};
}

Json job_json(const Scenario& scenario) {
  const JobLayout& layout = scenario.layout;
  const Damage& damage = scenario.machine.damage();
  Json::array_t neighbours;
  for (const Neighbour& job : scenario.neighbours) {
    neighbours.push_back({{"workload", workload_json(job.workload.get())},
                          {"allocation", job.allocation},
                          {"slots", slots_json(job.slots)}});
  }
  return {{"workload", workload_json(scenario.workload.get())},
          {"ranks_per_node", layout.ranks_per_node},
          {"placement", layout.placement},
          {"allocation", layout.allocation},
          {"order", layout.order},
          {"slots", slots_json(layout.slots)},
          {"buffers", buffer_names.at(static_cast<std::size_t>(scenario.buffers))},
          {"seed", static_cast<std::int64_t>(scenario.seed)},
          {"compute_scale", scenario.compute_scale},
          {"rank_compute_scales", scenario.rank_compute_scales},
          {"jitter", scenario.jitter},
          {"allow_incomplete", scenario.allow_incomplete},
          {"neighbours", neighbours},
          {"jobs", mix_json(scenario.jobs)},
          {"background", scenario.background},
          {"copies", scenario.copies},
          {"traffic_class", scenario.traffic_class},
          {"neighbour_class", scenario.neighbour_class},
          {"keeps_partitions", scenario.keeps_partitions},
          {"model", network_model_names.at(static_cast<std::size_t>(scenario.machine.model()))},
          {"failed_links", damage.failed_links},
          {"slow_links", damage.slow_links},
          {"damage_seed", static_cast<std::int64_t>(damage.seed)}};
}

/// Format 1 holds a run's options as the words of its command line.
Json job_from_format_1(const Json& options) {
  Json job = job_json({});
  job["model"] = "packet";
  const auto take = [&](const char* option, const char* field, const auto& parse) {
    if (const std::vector<std::string> words = json_texts(options, option); !words.empty())
      job[field] = parse(words.back());
  };
  const auto as_it_is = [](const std::string& word) { return word; };
  const std::vector<std::string> regions = json_texts(options, "--region");
  take("WORKLOAD", "workload", [&](const std::string& word) {
    return Json{{"source", word}, {"region", regions.empty() ? "" : regions.back()}};
  });
  take("--ppn", "ranks_per_node", parse_integer);
  take("--placement", "placement", as_it_is);
  take("--allocation", "allocation", as_it_is);
  take("--buffers", "buffers", lower);
  take("--seed", "seed", parse_integer);
  take("--seed", "damage_seed", parse_integer);
  take("--compute-scale", "compute_scale", parse_number);
  take("--allow-incomplete", "allow_incomplete", [](const std::string&) { return true; });
  take("--background", "background", parse_number);
  take("--traffic-class", "traffic_class", as_it_is);
  take("--neighbour-class", "neighbour_class", as_it_is);
  take("--model", "model", lower);
  take("--fail-links", "failed_links", as_it_is);
  job["slow_links"] = json_texts(options, "--slow-links");
  for (const std::string& text : json_texts(options, "--with")) {
    const auto [source, allocation] = split_neighbour(text);
    job["neighbours"].push_back(
        {{"workload", {{"source", source}, {"region", ""}}}, {"allocation", allocation}, {"slots", Json::array()}});
  }
  return job;
}

Placement slots_from(const Json& list) {
  Placement slots;
  for (const Json& slot : list)
    slots.push_back({slot.at("node"), slot.at("nic"), slot.at("gpu"), slot.at("nic_is_near_gpu"),
                     slot.value("core", std::uint16_t{0})});
  return slots;
}

std::shared_ptr<const Workload> workload_from_json(const Json& workload, const std::string& moved_trace = "") {
  if (workload.is_null() && moved_trace.empty()) return nullptr;
  return load_workload(moved_trace.empty() ? json_text(workload, "source") : moved_trace,
                       json_text(workload, "region"));
}

/// All but the machine's file.
void read_job(const Json& job, const std::string& moved_trace, Scenario& scenario) {
  const auto index_of = [&](const char* field, const auto& names) {
    return index_among(names_of(names), job.at(field).get<std::string>());
  };
  scenario.machine.use_model(static_cast<NetworkModel>(index_of("model", network_model_names)))
      .set_damage({job.at("failed_links"), job.at("slow_links"), job.at("damage_seed")});
  scenario.layout = {job.at("ranks_per_node"), job.at("placement"), job.at("allocation"), job.at("order"),
                     slots_from(job.at("slots"))};
  scenario.buffers = static_cast<Buffers>(index_of("buffers", buffer_names));
  job.at("seed").get_to(scenario.seed);
  job.at("compute_scale").get_to(scenario.compute_scale);
  scenario.rank_compute_scales = job.value("rank_compute_scales", std::vector<double>());
  job.at("jitter").get_to(scenario.jitter);
  job.at("allow_incomplete").get_to(scenario.allow_incomplete);
  job.at("background").get_to(scenario.background);
  job.at("copies").get_to(scenario.copies);
  job.at("traffic_class").get_to(scenario.traffic_class);
  job.at("neighbour_class").get_to(scenario.neighbour_class);
  job.at("keeps_partitions").get_to(scenario.keeps_partitions);
  for (const Json& other : job.at("neighbours")) {
    scenario.neighbours.push_back(
        {workload_from_json(other.at("workload")), other.at("allocation"), slots_from(other.at("slots"))});
  }
  if (const Json mix = job.value("jobs", Json()); !mix.is_null()) {
    const std::string log = mix.at("log");
    JobMix& jobs = scenario.jobs.emplace(JobMix{log.empty() ? nullptr : load_job_log(log), {}, mix.at("is_quiet")});
    for (const Json& entry : mix.at("workloads")) {
      jobs.workloads.push_back({workload_from_json(entry.at("workload")), entry.at("share"), entry.at("ranks_per_node"),
                                entry.at("compute_scale")});
    }
  }
  scenario.workload = workload_from_json(job.at("workload"), moved_trace);
}

ScenarioTexts texts_of(const Scenario& scenario, const System* system) {
  ScenarioTexts texts{{"job", dump_json(job_json(scenario))}};
  if (system != nullptr) texts["machine"] = write_yaml(system->settings);
  if (std::error_code ignored; std::filesystem::is_regular_file(scenario.layout.placement, ignored))
    texts["placement"] = read_bytes(scenario.layout.placement);
  return texts;
}

}  // namespace

ScenarioTexts scenario_texts(const Result& run) {
  const System& system = *run.placed->system;
  Scenario scenario = run.scenario();
  // The library's own placement may be a file in the job's folder.
  if (scenario.layout.slots.empty()) scenario.layout.placement = placement_of(scenario, system);
  ScenarioTexts texts = texts_of(scenario, &system);
  texts["sketch"] = sketch_of(*system.machine.topology).legend;
  return texts;
}

ScenarioTexts scenario_texts(const StudyResult& study) { return texts_of(study.scenario, study.system.get()); }

ScenarioTexts scenario_texts(const Comparison& comparison) {
  ScenarioTexts texts;
  for (std::size_t index = 0; index < comparison.machines.size(); ++index) {
    const Contestant& machine = comparison.machines[index];
    texts[fmt::format("machine_{}", index + 1)] = machine.file;
    for (std::size_t workload = 0; workload < machine.scenarios.size(); ++workload)
      texts[fmt::format("job_{}_{}", index + 1, workload + 1)] = dump_json(job_json(machine.scenarios[workload]));
  }
  return texts;
}

Json job_of(const Stored& stored) {
  if (stored.scenario.contains("job")) return parse_json(stored.scenario.at("job"));
  return stored.scenario.contains("options") ? job_from_format_1(parse_json(stored.scenario.at("options"))) : Json();
}

Scenario scenario_of(const Stored& run, const std::filesystem::path& data, const std::string& moved_trace) {
  const auto folder = std::make_shared<const TemporaryFolder>();
  const auto as_file = [&](const std::string& name) {
    write_whole(folder->path() / name, run.scenario.at(name));
    return (folder->path() / name).string();
  };
  const Json job = job_of(run);
  if (job.is_null() || !run.scenario.contains("machine"))
    throw InputError("the stored result is damaged: it has no scenario");
  Scenario scenario{MachineConfig(data).use_machine(as_file("machine"))};
  // A profile from a file may be gone, and the machine holds all its values.
  const std::vector<std::string> profiles = Catalog(data).libraries.names();
  if (std::find(profiles.begin(), profiles.end(), json_text(run.summary, "library")) == profiles.end())
    scenario.machine.set("mpi.library", "ideal");
  try {
    read_job(job, moved_trace, scenario);
  } catch (const Json::exception& error) {
    throw InputError("the stored result is damaged: its scenario cannot be read ({})", error.what());
  }
  if (run.scenario.contains("placement")) {
    scenario.layout.placement = as_file("placement");
    scenario.layout.stored_files = folder;
  }
  return scenario;
}

std::pair<std::string, std::string> split_neighbour(const std::string& text) {
  std::error_code ignored;
  const std::size_t at = std::filesystem::exists(text, ignored) ? std::string::npos : text.rfind('@');
  return {text.substr(0, at), at == std::string::npos || at + 1 == text.size() ? "first" : text.substr(at + 1)};
}

}  // namespace fabrisim
