#include <set>

#include "mpi_replay/trace/trace_builder.hpp"
#include "sim/units/quantity.hpp"
#include "tools/cli/bench_options.hpp"
#include "tools/cli/run.hpp"
#include "tools/cli/study_report.hpp"
#include "tools/report/collectives_report.hpp"

namespace fabrisim {
namespace {

Collective parse_collective(std::string_view name) {
  return static_cast<Collective>(index_among(names_of(collective_names), name));
}

template <class Item>
std::set<Item> in_order(const std::vector<Item>& items) {
  return {items.begin(), items.end()};
}

/// Points that would move more are left out unless their size was asked for.
constexpr Bytes most_moved = mebibytes(256);

void require_tunable(Collective kind, const TuningFormat& format) {
  const auto is_of_kind = [&](const RealAlgorithm& algorithm) { return algorithm.kind == kind; };
  if (std::none_of(format.algorithms.begin(), format.algorithms.end(), is_of_kind))
    throw InputError("--collectives: {} cannot be tuned for {}; leave it out, or --emit", name_of(kind), format.name);
  if (!format.may_step_with_size(kind))
    throw InputError(
        "--collectives: a rule for {} is safe in {} only if it holds for every size; give a WORKLOAD, whose sizes are "
        "known, or leave it out",
        name_of(kind), format.name);
}

void plan_grid(const Arguments& arguments, CollectivePlan& plan, std::vector<std::string>& notes) {
  refuse_given(arguments, {region_option(), {"--compute-scale", "", ""}, {"--allow-incomplete", "", ""}}, "a WORKLOAD");
  using enum Collective;
  const std::set<Collective> kinds =
      arguments.has("--collectives") ? in_order(arguments.list("--collectives", parse_collective))
                                     : std::set{barrier, bcast, reduce, allreduce, allgather, alltoall, reduce_scatter};
  const std::set<std::uint32_t> node_counts =
      arguments.has("--nodes") ? in_order(arguments.list("--nodes", parse_count)) : std::set{2U, 3U, 4U, 7U, 8U};
  const std::set<Bytes> sizes =
      arguments.has("--sizes")
          ? in_order(sizes_from(arguments))
          : std::set{Bytes(8), Bytes(64), Bytes(512), kibibytes(4), kibibytes(32), kibibytes(256), mebibytes(1)};
  if (node_counts.contains(0)) throw InputError("--nodes must be at least 1");
  const std::int64_t ppn = plan.choice.job.ranks_per_node;
  if (*node_counts.rbegin() * ppn > rank_limit)
    throw InputError("--nodes: {} ranks are past the limit of {}", *node_counts.rbegin() * ppn, rank_limit);
  bool left_out = false;
  for (const Collective kind : kinds) {
    if (plan.format != nullptr) require_tunable(kind, *plan.format);
    for (const std::uint32_t nodes : node_counts) {
      const auto ranks = static_cast<std::uint32_t>(nodes * ppn);
      for (const Bytes bytes : kind == barrier ? std::set{Bytes()} : sizes) {
        const bool is_small =
            bytes <= Bytes(8) || bytes.real() * ranks * (kind >= allgather ? ranks : 1) <= most_moved.real();
        if (is_small || arguments.has("--sizes"))
          plan.points.push_back({{.kind = kind, .size = ranks, .bytes = bytes}, bytes, ranks, {}, nodes});
        left_out = left_out || !(is_small || arguments.has("--sizes"));
      }
    }
  }
  if (left_out)
    notes.push_back(fmt::format("Calls that move over {} in all were left out; name their --sizes to have them.",
                                show(most_moved)));
}

void plan_workload(const Arguments& arguments, CollectivePlan& plan, Setup& setup) {
  refuse_given(arguments, {{"--nodes", "", ""}, {"--sizes", "", ""}}, "tuning without a WORKLOAD, which has its own");
  const CollectiveUses found = collective_uses(*plan.workload);
  plan.points = points_of(found.uses, setup.arrange(*plan.workload));
  plan.choice.job.ranks_per_node = setup.job().ranks_per_node;
  if (arguments.has("--collectives")) {
    const std::set<Collective> kinds = in_order(arguments.list("--collectives", parse_collective));
    std::erase_if(plan.points, [&](const CollectivePoint& point) { return !kinds.contains(point.call.kind); });
  }
  if (plan.points.empty())
    throw InputError("{} has no {}collective that sends anything within a group, so there is nothing to tune",
                     plan.workload->info().name, arguments.has("--collectives") ? "such " : "");
  // A region says nothing of the rest of the program.
  if (arguments.has("--region")) return;
  if (found.operators_commute) plan.promises.push_back(Promise::operators_commute);
  if (found.operators_predefined) plan.promises.push_back(Promise::operators_predefined);
  if (found.same_datatypes) plan.promises.push_back(Promise::same_datatypes);
}

/// A file keeps the library's own choices where it has none, so it must be tuned against the library that reads it.
void choose_library(SystemChoice& choice, const TuningFormat& format, const Catalog& catalog) {
  const System system = load_system(choice, catalog);
  const auto& known = system.known_variables;
  if (std::any_of(known.begin(), known.end(), [&](const Variable& one) { return one.name == format.variable; })) return;
  if (!known.empty())
    throw InputError("--emit {}: the library {} does not read such a file; add --mpi {} to tune for one that does",
                     format.name, system.library.name, format.profile);
  warn(fmt::format("the profile {} stands for no real library, so this tunes for {}; see --mpi", system.library.name,
                   format.profile));
  choice.library = format.profile;
}

void refuse_earlier_choices(const Settings& settings, const CollectivePlan& plan) {
  for (const CollectivePoint& point : plan.points) {
    if (const std::string key = fmt::format("mpi.collectives.{}", name_of(point.call.kind));
        settings.values().contains(key))
      settings.refuse(key, "it forces the algorithm that is to be tuned; remove it");
  }
  if (plan.format != nullptr && settings.values().contains("mpi.tuning.file"))
    settings.refuse("mpi.tuning.file", "the new file would take the place of this one; tune without it");
}

Report advise_on_collectives(const Arguments& arguments) {
  if (arguments.has("--emit") != arguments.has("-o"))
    throw InputError("--emit and -o go together, as in --emit openmpi -o rules.conf");
  const TuningFormat format =
      arguments.choice("--emit", {"openmpi", "mpich"}) == 0 ? open_mpi_tuning() : mpich_tuning();
  CollectivePlan plan{scenario_from(arguments), {}, arguments.has("--emit") ? &format : nullptr};
  if (plan.format != nullptr) choose_library(plan.choice.system, format, arguments.catalog());
  Setup setup(plan.choice, arguments.catalog());
  const auto workload = arguments.has("WORKLOAD") ? workload_from(arguments) : nullptr;
  plan.workload = workload.get();
  std::vector<std::string> notes;
  if (workload) {
    plan_workload(arguments, plan, setup);
  } else {
    print_warnings(setup);
    std::uint32_t& ppn = plan.choice.job.ranks_per_node;
    if (ppn == 0) ppn = default_ranks_per_node(setup.system().machine, plan.choice.buffers == Buffers::gpu, 8);
    plan_grid(arguments, plan, notes);
  }
  const System& system = setup.system();
  refuse_earlier_choices(system.settings, plan);
  const Session session(arguments);
  CollectiveAdvice advice = tune_collectives(plan, {arguments.catalog(), session.execution()});

  Report report = collectives_report(plan, advice, system);
  std::vector<std::string> lines;
  if (plan.format != nullptr) {
    report.files[arguments.text("-o")] = advice.file;
    advice.environment.push_back(
        fmt::format("{}={}", format.variable, std::filesystem::absolute(arguments.text("-o")).string()));
  }
  for (const std::string& assignment : advice.environment) {
    const std::size_t value = assignment.find('=') + 1;
    lines.push_back(fmt::format("export {}{}", assignment.substr(0, value), shell_word(assignment.substr(value))));
  }
  std::vector<std::string> verdict = collectives_verdict(plan, advice);
  verdict.insert(verdict.end(), notes.begin(), notes.end());
  if (!workload) advice.baseline.approximations = session.approximations();
  conclude(report, verdict, {&advice.baseline, 1}, lines);
  return report;
}

}  // namespace

Command tune_collectives_command() {
  std::vector<Option> options =
      with_optional(with_workload_options({
                        {"--nodes", "A,B,...", "Without a WORKLOAD: node counts; by default 2,3,4,7,8"},
                        {"--sizes", "A,B,...", "Without a WORKLOAD: message sizes; by default from 8 B to 1 MiB"},
                        {"--collectives", "A,B,...", "Which to tune; by default the workload's, or seven common ones"},
                        {"--emit", "FORMAT", "openmpi or mpich: try only its safe algorithms, and write its rules"},
                        {"-o", "FILE", "The rules"},
                    }),
                    "WORKLOAD");
  for (Option& option : options) {
    if (option.name == "--ppn") option.help = "Ranks a node; by default the workload's, or 8, at most node.cores";
    if (option.name == "--compute-scale") option.fallback.clear();
  }
  return {"tune collectives",
          "Find the quickest collective algorithm by size and rank count",
          "tune collectives --on sierra --mpi openmpi-ucx --nodes 2,3,8 --emit openmpi -o rules.conf",
          options,
          advise_on_collectives,
          Keeps::result,
          {" # rank counts\n", "0 # collectives\n", "{\n \"collective="}};
}

}  // namespace fabrisim
