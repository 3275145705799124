#include "tools/cli/compare_options.hpp"

#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

double parse_not_negative(std::string_view text) {
  if (parse_number(text) < 0) throw InputError("{} cannot be negative", text);
  return parse_number(text);
}

/// An option's values, each `VALUE` or `SCOPE=VALUE`.
template <class Parse>
auto scoped_from(const Arguments& arguments, const std::string& option, Parse parse) {
  Scoped<decltype(parse(""))> values;
  for (const std::string& text : arguments.all(option)) {
    const std::size_t equals = text.rfind('=');
    values[equals == std::string::npos ? "" : text.substr(0, equals)] =
        at_place(option, [&] { return parse(text.substr(equals + 1)); });
  }
  return values;
}

}  // namespace

std::vector<Option> with_compare_options(std::vector<Option> own, const std::string& seeds) {
  using enum Option::Kind;
  own.insert(own.begin(), {"WORKLOAD", "", "Traces or generators", repeated});
  own.insert(
      own.end(),
      {
          {"--shares", "A,B,...", "Each workload's share of the node-hours; by default equal"},
          {"--weights", "A,B,...", "How often each workload runs, in place of shares, so that a long one counts more"},
          {"--seeds", "N", "Moments of the job mix, or seeds, for each allocation", optional, seeds},
          {"--allocation", "A,B,...", "Policies; by default the scheduler's choice, and first and random with --idle"},
          {"--idle", "", "Leave the rest of each machine empty", flag},
          {"--copies", "N", "At most so many copies of a job fill a machine, in place of a job mix"},
          jobs_option(),
          {"--with", "WORKLOAD[@HOSTS]", "A neighbouring job; without --jobs, in place of a job mix", repeated},
          {"--background", "LOAD", "Random traffic among all other nodes; likewise"},
          {"--ppn", "[SCOPE=]N",
           "Ranks a node; by default the same on all, or one for each GPU. A scope is MACHINE, a workload's "
           "NUMBER, or NUMBER@MACHINE",
           repeated},
          {"--compute-scale", "[SCOPE=]F", "Multiplies compute times", repeated},
          {"--allow-incomplete", "", "Replay calls that lack their traffic as their recorded time", flag},
          buffers_option(),
      });
  for (const Option& option : without(with_simulation_options({}), {"--on"})) own.push_back(option);
  return with_region_options(std::move(own));
}

ComparePlan compare_plan_from(const Arguments& arguments) {
  ComparePlan plan{.mix = {},
                   .ranks_per_node = scoped_from(arguments, "--ppn", parse_count),
                   .compute_scale = scoped_from(arguments, "--compute-scale", parse_not_negative),
                   .buffers = buffers_from(arguments),
                   .allow_incomplete = arguments.has("--allow-incomplete"),
                   .seed = seed_from(arguments),
                   .seeds = arguments.count("--seeds", 1)};
  if (arguments.has("--allocation"))
    plan.busy_allocations = plan.idle_allocations = arguments.list("--allocation", lower);
  if (arguments.has("--idle") && arguments.has("--copies")) throw InputError("give --idle or --copies, not both");
  if (arguments.has("--idle") || arguments.has("--copies"))
    plan.copies = arguments.has("--idle") ? 0 : arguments.count("--copies", 0);
  plan.job_log = job_log_from(arguments);
  plan.neighbours = neighbours_from(arguments);
  if (arguments.has("--background")) plan.background = arguments.value("--background", parse_number);
  if (arguments.has("--jobs") && !plan.job_log && !plan.has_job_mix())
    throw InputError("--jobs usual is the default, and goes with none of --idle, --copies, --with and --background");
  for (const std::string& text : arguments.all("WORKLOAD")) plan.mix.push_back({workload_from(arguments, text)});
  return plan;
}

void add_weights(ComparePlan& plan, const Arguments& arguments) {
  if (!arguments.has("--weights")) {
    plan.shares =
        arguments.has("--shares") ? arguments.list("--shares", parse_not_negative) : std::vector(plan.mix.size(), 1.0);
    return;
  }
  if (arguments.has("--shares")) throw InputError("give --shares or --weights, not both");
  const std::vector<double> weights = arguments.list("--weights", parse_not_negative);
  if (weights.size() != plan.mix.size())
    throw InputError("--weights needs a value for each of the {}, and not all 0",
                     counted(std::ssize(plan.mix), "workload"));
  for (std::size_t i = 0; i < weights.size(); ++i) plan.mix[i].weight = weights[i];
}

}  // namespace fabrisim
