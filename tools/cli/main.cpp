#include <CLI/CLI.hpp>
#include <cstdio>

#include "mpi_replay/deadlock.hpp"
#include "tools/cli/command.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

enum ExitStatus : std::uint8_t { done = 0, failed = 1, bad_input = 2, deadlocked = 3 };

std::vector<Command> commands() {
  std::vector<Command> all{list_command(),
                           describe_command(),
                           inspect_command(),
                           run_command(),
                           saturate_command(),
                           bench_latency_command(),
                           bench_bandwidth_command(),
                           bench_message_rate_command(),
                           bench_congestion_command(),
                           rules_command(),
                           record_command(),
                           export_command()};
  for (std::size_t kind = 0; kind < collective_names.size(); ++kind)
    all.push_back(bench_collective_command(static_cast<Collective>(kind)));
  for (Command& command : all) command.options.push_back({"--json", "", "Print one JSON object", Option::Kind::flag});
  return all;
}

void declare(CLI::App& app, const Option& option) {
  if (option.kind == Option::Kind::flag) {
    app.add_flag(option.name, option.help)->disable_flag_override();
    return;
  }
  CLI::Option* const added =
      app.add_option(option.name, option.help)->type_name(option.value)->default_str(option.fallback);
  if (option.kind == Option::Kind::repeated && !option.name.starts_with('-'))
    added->expected(1, -1)->allow_extra_args();
  added->required(option.kind == Option::Kind::required);
  if (option.kind == Option::Kind::repeated) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

CLI::App* declare(CLI::App& app, const Command& command) {
  const auto words = split(command.name, " ");
  CLI::App* const parent = words.size() == 1 ? &app : app.get_subcommand(std::string(words.front()));
  CLI::App* const parser = parent->add_subcommand(std::string(words.back()), command.help);
  parser->footer("Example:\n  fabrisim " + command.example);
  for (const Option& option : command.options) declare(*parser, option);
  return parser;
}

int execute(const Command& command, const CLI::App& parser) {
  std::map<std::string, std::vector<std::string>> values;
  for (const Option& option : command.options) {
    values[option.name] = parser.get_option(option.name)->results();
    if (values[option.name].empty() && !option.fallback.empty()) values[option.name] = {option.fallback};
  }
  // The build tree and an installed tree have the same shape, so either can be moved.
  const Catalog catalog(std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "share/fabrisim");
  const Arguments arguments(std::move(values), catalog);
  const Report report = command.run(arguments);
  fmt::print("{}", arguments.has("--json") ? to_json(report.data) : printable(report.text));
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
  return report.status;
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Simulates supercomputer interconnects packet by packet.", "fabrisim");
  app.set_version_flag("--version", "fabrisim " FABRISIM_VERSION);
  app.require_subcommand(0, 1);
  app.add_subcommand("bench", "Run a micro-benchmark on a simulated machine")->require_subcommand(1);
  const std::vector<Command> all = commands();
  std::vector<CLI::App*> parsers;
  parsers.reserve(all.size());
  for (const Command& command : all) parsers.push_back(declare(app, command));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? done : bad_input;
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (parsers[i]->parsed()) return execute(all[i], *parsers[i]);
  }
  fmt::print(stderr, "{}", app.help());
  return bad_input;
}

int fail(const std::exception& error, ExitStatus status) {
  static_cast<void>(std::fputs(("fabrisim: " + printable(error.what()) + "\n").c_str(), stderr));
  return status;
}

}  // namespace
}  // namespace fabrisim

int main(int argc, char** argv) {
  try {
    return fabrisim::parse_and_run(argc, argv);
  } catch (const fabrisim::Deadlock& error) {
    return fabrisim::fail(error, fabrisim::deadlocked);
  } catch (const fabrisim::InputError& error) {
    return fabrisim::fail(error, fabrisim::bad_input);
  } catch (const std::bad_alloc&) {
    return fabrisim::fail(std::runtime_error("out of memory"), fabrisim::failed);
  } catch (const std::exception& error) {
    return fabrisim::fail(error, fabrisim::failed);
  }
}
