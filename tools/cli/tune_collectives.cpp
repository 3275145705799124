#include <set>

#include "sim/quantity.hpp"
#include "tools/cli/bench_options.hpp"
#include "tools/cli/study_report.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/best_collectives.hpp"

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

std::vector<CollectivePoint> points_from(const Arguments& arguments, const CollectivePlan& plan,
                                         std::vector<std::string>& notes) {
  std::vector<CollectivePoint> points;
  const std::set<Bytes> sizes =
      arguments.has("--sizes")
          ? in_order(sizes_from(arguments))
          : std::set{Bytes(8), Bytes(64), Bytes(512), kibibytes(4), kibibytes(32), kibibytes(256), mebibytes(1)};
  for (const Collective kind : in_order(arguments.list("--collectives", parse_collective))) {
    const auto is_of_kind = [&](const RealAlgorithm& algorithm) { return algorithm.kind == kind; };
    if (plan.format != nullptr &&
        std::none_of(plan.format->algorithms.begin(), plan.format->algorithms.end(), is_of_kind))
      throw InputError("--collectives: {} cannot be tuned for {}; leave it out, or --emit", name_of(kind),
                       plan.format->name);
    for (const std::uint32_t nodes : in_order(arguments.list("--nodes", parse_count))) {
      if (nodes == 0) throw InputError("--nodes must be at least 1");
      const double ranks = static_cast<double>(nodes) * plan.choice.job.ranks_per_node;
      for (const Bytes bytes : kind == Collective::barrier ? std::set{Bytes()} : sizes) {
        if (arguments.has("--sizes") || bytes <= Bytes(8) ||
            bytes.real() * ranks * (kind >= Collective::allgather ? ranks : 1) <= most_moved.real()) {
          points.push_back({kind, nodes, bytes});
        } else if (notes.empty()) {
          notes.push_back(fmt::format("Calls that move over {} in all were left out; name their --sizes to have them.",
                                      show(most_moved)));
        }
      }
    }
  }
  return points;
}

std::string map_text(const std::vector<CollectivePoint>& points, std::uint32_t ppn) {
  std::map<Collective, std::map<Bytes, std::vector<std::string>>> maps;
  std::set<std::uint32_t> counts;
  for (const CollectivePoint& point : points) {
    counts.insert(point.nodes);
    maps[point.kind][point.bytes].push_back(
        fmt::format("{} {:.2f}x", point.winner, point.time.zero() ? 1 : point.baseline.real() / point.time.real()));
  }
  std::string text;
  for (auto& [kind, by_size] : maps) {
    Table table("r" + std::string(counts.size(), 'l'));
    std::vector<std::string> heads{""};
    for (const std::uint32_t nodes : counts) heads.push_back(counted(std::int64_t{nodes} * ppn, "rank"));
    table.row(heads);
    for (auto& [bytes, cells] : by_size) {
      cells.insert(cells.begin(), show(bytes));
      table.row(cells);
    }
    text += table.section(name_of(kind));
  }
  return text;
}

Report advise_on_collectives(const Arguments& arguments) {
  if (arguments.has("--emit") != arguments.has("-o"))
    throw InputError("--emit and -o go together, as in --emit openmpi -o rules.conf");
  const TuningFormat format =
      arguments.choice("--emit", {"openmpi", "mpich"}) == 0 ? open_mpi_tuning() : mpich_tuning();
  CollectivePlan plan{scenario_from(arguments), {}, arguments.has("--emit") ? &format : nullptr};
  const Setup setup(plan.choice, arguments.catalog());
  print_warnings(setup);
  const System& system = setup.system();
  std::uint32_t& ppn = plan.choice.job.ranks_per_node;
  if (ppn == 0) ppn = std::min(system.machine.node.cores, 8U);
  std::vector<std::string> notes;
  plan.points = points_from(arguments, plan, notes);
  for (const CollectivePoint& point : plan.points) {
    if (const std::string key = fmt::format("mpi.collectives.{}", name_of(point.kind));
        system.settings.values().contains(key))
      system.settings.refuse(key, "it forces the algorithm that is to be tuned; remove it");
  }
  const Session session(arguments);
  const CollectiveAdvice advice = tune_collectives(plan, {arguments.catalog(), session.execution()});

  Value::List rows;
  std::int64_t gains = 0;
  std::int64_t losses = 0;
  for (const auto& [kind, nodes, bytes, winner, baseline, time] : advice.points) {
    rows.emplace_back(Object{{"collective", name_of(kind)},
                             {"nodes", nodes},
                             {"ranks", nodes * ppn},
                             {"bytes", bytes},
                             {"algorithm", winner},
                             {"time_s", time},
                             {"baseline_s", baseline}});
    gains += time.real() < 0.95 * baseline.real() ? 1 : 0;
    losses += time.real() > 1.05 * baseline.real() ? 1 : 0;
  }
  notes.insert(notes.begin(), fmt::format("The winners beat the library's own choice by over 5% at {} of {}. A time is "
                                          "that of one call, until its last rank ends.",
                                          gains, counted(std::ssize(rows), "point")));
  if (losses > 0)
    notes.push_back(fmt::format(
        "At {} the library's own choice is quicker: it has an algorithm, or a mix of them, that this file cannot name.",
        counted(losses, "point")));
  const auto reduces = [](const CollectivePoint& point) { return is_reduction(point.kind); };
  if (plan.format != nullptr && format.name == "openmpi" &&
      std::any_of(plan.points.begin(), plan.points.end(), reduces))
    notes.emplace_back(
        "Open MPI follows these rules even for an operator that does not commute, and may then give wrong results. If "
        "your program creates one, leave reduce, allreduce and reduce_scatter out of --collectives.");
  if (plan.format != nullptr && format.name == "mpich")
    notes.emplace_back(
        "This file replaces MPICH's whole selection, so each collective that was not tuned gets one plain algorithm, "
        "which may be slower. Replay your application with the lines below before you install it.");

  Report report{
      {{"machine", system.machine.name}, {"library", system.library.name}, {"ppn", ppn}, {"rows", rows}},
      fmt::format("The quickest algorithm, and its speed-up over the library's own choice, at {} a node on {}\n{}",
                  counted(ppn, "rank"), system.machine.name, map_text(advice.points, ppn))};
  std::vector<std::string> lines;
  if (plan.format != nullptr) {
    report.files[arguments.text("-o")] = advice.file;
    lines = {fmt::format("export {}", format.companion),
             fmt::format("export {}={}", format.variable, shell_word(std::filesystem::absolute(arguments.text("-o"))))};
  }
  TrialResult all;
  all.approximations = session.approximations();
  conclude(report, notes, {&all, 1}, lines);
  return report;
}

}  // namespace

Command tune_collectives_command() {
  using enum Option::Kind;
  std::vector<Option> options = with_job_options({
      {"--nodes", "A,B,...", "Node counts; include odd ones", optional, "2,3,4,7,8"},
      {"--sizes", "A,B,...", "Message sizes; by default from 8 B to 1 MiB"},
      {"--collectives", "A,B,...", "Which to tune", optional,
       "barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter"},
      {"--emit", "FORMAT", "openmpi or mpich: try only its algorithms, and write its rules"},
      {"-o", "FILE", "The rules"},
  });
  for (Option& option : options) {
    if (option.name == "--ppn") option.help = "Ranks a node; by default 8, at most node.cores";
  }
  return {"tune collectives",
          "Find the quickest collective algorithm by size and rank count",
          "tune collectives --on sierra --mpi openmpi-ucx --nodes 2,3,8 --emit openmpi -o rules.conf",
          options,
          advise_on_collectives,
          Keeps::result,
          {" # rank counts\n", "{\n \"collective="}};
}

}  // namespace fabrisim
