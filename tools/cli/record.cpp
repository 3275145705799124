#include <sys/wait.h>
#include <unistd.h>

#include <boost/version.hpp>
#include <csignal>
#include <cstdio>
// Boost 1.86 moved this interface.
#if BOOST_VERSION >= 108600
#include <boost/process/v1.hpp>
#include <boost/process/v1/extend.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/io.hpp>
namespace process = boost::process;
#endif

#include "mpi_replay/formats/recording/finish.hpp"
#include "mpi_replay/trace/workload.hpp"
#include "mpi_replay/workloads/load.hpp"
#include "sim/io/files.hpp"
#include "tools/cli/command.hpp"

namespace fabrisim {
namespace {

namespace fs = std::filesystem;

fs::path find_program(const std::string& name) {
  const char* const path = std::getenv("PATH");
  for (const std::string_view folder :
       split(name.find('/') == std::string::npos && path != nullptr ? path : ".", ":")) {
    if (fs::path file = fs::path(folder) / name; access(file.c_str(), X_OK) == 0 && !is_directory(file)) return file;
  }
  throw InputError("there is no program {}", name);
}

enum class Launcher : std::uint8_t { open_mpi, hydra, other };

Launcher launcher_of(const std::string& command) {
  const fs::path program = fs::canonical(find_program(command));
  const std::string name = program.filename();
  if (name.find("hydra") != std::string::npos) return Launcher::hydra;
  // From Open MPI 5 on, mpirun is a program of its own, which starts prterun.
  const bool beside_open_mpi = (name == "mpirun" || name == "mpiexec") && exists(program.parent_path() / "ompi_info");
  const bool open_mpi =
      name == "orterun" || name == "prterun" || name == "prte" || name.find("openmpi") != std::string::npos;
  return open_mpi || beside_open_mpi ? Launcher::open_mpi : Launcher::other;
}

/// Where the launcher stands in a command that may start with `timeout 60` or the like. 0 if none is known.
std::ptrdiff_t launcher_position(const std::vector<std::string>& command) {
  constexpr std::array wrappers{"timeout", "time", "nice", "nohup", "stdbuf", "taskset"};
  if (std::ranges::count(wrappers, fs::path(command[0]).filename().string()) == 0) return 0;
  const auto found = std::ranges::find_if(command, [](const std::string& word) {
    const std::string name = fs::path(word).filename();
    return name.starts_with("mpirun") || name.starts_with("mpiexec");
  });
  return found == command.end() ? 0 : found - command.begin();
}

fs::path recorder_for(const Arguments& arguments, const std::string& launcher) {
  const Launcher kind = launcher_of(launcher);
  if (arguments.has("--recorder")) {
    if (!fs::is_regular_file(arguments.text("--recorder")))
      throw InputError("--recorder: there is no file {}", arguments.text("--recorder"));
    return fs::absolute(arguments.text("--recorder"));
  }
  if (kind == Launcher::other) {
    throw InputError(
        "{} is not Open MPI's or MPICH's launcher; name the recorder for the program's MPI with --recorder", launcher);
  }
  fs::path library = arguments.catalog().root() /
                     fmt::format("lib/libfabrisim-record-{}.so", kind == Launcher::open_mpi ? "ompi-c" : "mpich");
  if (!fs::exists(library))
    throw InputError("{} was not built; install this MPI's development package and build again", library.string());
  return library;
}

/// Returns its exit status, as a shell gives it.
int run_to_end(const std::vector<std::string>& command, bool output_aside) {
  // The program must see its name as the user typed it: Open MPI takes an absolute one for `--prefix`.
  const fs::path file = find_program(command[0]);
  const auto use_file = process::extend::on_exec_setup = [&](auto& executor) { executor.exe = file.c_str(); };
  std::error_code error;
  process::child child(process::exe = command[0], process::args = std::vector(command.begin() + 1, command.end()),
                       process::std_out > (output_aside ? stderr : stdout), use_file, error);
  if (error) throw InputError("cannot run {}: {}", command[0], error.message());
  // An interrupt reaches the launcher too, and we still have to say what it left.
  const auto before = std::signal(SIGINT, SIG_IGN);
  child.wait(error);
  static_cast<void>(std::signal(SIGINT, before));
  const int status = error ? 0 : child.native_exit_code();
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/// Open MPI passes to other hosts only the variables that it is told to: by `-x` for each program of the job, or by
/// one list. It refuses a mix of the two, and a file of programs takes only the list.
void tell_open_mpi(std::vector<std::string>& command, const std::string& variable) {
  const auto position = [&](const char* word) { return std::find(command.begin(), command.end(), word); };
  constexpr const char* list = "OMPI_MCA_mca_base_env_list";
  const char* const listed = std::getenv(list);
  if (const auto option = position("mca_base_env_list"); command.end() - option > 1) {
    option[1] += ";" + variable;
  } else if (listed != nullptr || position("--app") != command.end() || position("-app") != command.end()) {
    setenv(list, (listed == nullptr ? variable : listed + (";" + variable)).c_str(), 1);
  } else {
    for (auto word = command.begin(); word != command.end(); word = std::find(word, command.end(), ":"))
      word = command.insert(word + 1, {"-x", variable});
  }
}

void set_up_environment(std::vector<std::string>& command, const fs::path& recorder, const fs::path& journals,
                        bool by_cpu, std::uint32_t callers) {
  if (recorder.string().find(':') != std::string::npos || recorder.filename().string().find(' ') != std::string::npos)
    throw InputError("{}: the loader cannot take this path; copy the file elsewhere, and name it with --recorder",
                     recorder.string());
  std::map<std::string, std::string> variables{{"FABRISIM_RECORD", journals}};
  const auto prepend = [&](const char* name, const std::string& value) {
    const char* const present = std::getenv(name);
    variables[name] = present == nullptr || *present == '\0' ? value : value + ":" + present;
  };
  // LD_PRELOAD splits at spaces, but the search path does not.
  const bool has_spaces = recorder.string().find(' ') != std::string::npos;
  prepend("LD_PRELOAD", has_spaces ? recorder.filename() : recorder);
  if (has_spaces) prepend("LD_LIBRARY_PATH", recorder.parent_path());
  if (callers > 0) variables["FABRISIM_CALLERS"] = std::to_string(callers);
  if (by_cpu) variables["FABRISIM_CPU_CLOCK"] = "1";
  // An idle thread that spins could not be told from one that works.
  if (by_cpu && std::getenv("OMP_WAIT_POLICY") == nullptr) variables["OMP_WAIT_POLICY"] = "passive";
  const Launcher launcher = launcher_of(command[0]);
  for (const auto& [name, value] : variables) {
    setenv(name.c_str(), value.c_str(), 1);
    if (launcher == Launcher::open_mpi) tell_open_mpi(command, name);
    // Hydra passes on everything, unless the user has told it not to.
    if (launcher == Launcher::hydra) command.insert(command.begin() + 1, {"-genv", name, value});
  }
}

Report run_record(const Arguments& arguments) {
  std::vector<std::string> command = arguments.all("COMMAND");
  if (command.empty()) throw InputError("give the command after --, as in: record -o melt -- mpirun -n 8 ./app");
  const bool by_cpu = arguments.choice("--clock", {"wall", "cpu"}) == 1;
  const std::uint32_t callers = arguments.count("--callers", 0);
  if (callers > 16) throw InputError("--callers: {} is past the limit of 16", callers);
  const fs::path folder = arguments.text("-o");
  const fs::path journals = fs::absolute(journals_in(folder));
  std::vector<std::string> launch(command.begin() + launcher_position(command), command.end());
  command.resize(command.size() - launch.size());
  set_up_environment(launch, recorder_for(arguments, launch[0]), journals, by_cpu, callers);
  command.insert(command.end(), launch.begin(), launch.end());
  std::error_code error;
  if (fs::exists(folder) && !fs::is_empty(folder))
    throw InputError("-o {}: it exists already, and is never overwritten", folder.string());
  if (!fs::create_directories(journals, error)) throw InputError("-o {}: {}", folder.string(), error.message());

  const int status = run_to_end(command, arguments.has("--json"));
  Report report{{{"folder", folder.string()}, {"status", status}}, "", status};
  try {
    if (exists(journals) && fs::is_empty(journals))
      throw InputError("nothing was recorded: no process started a shared MPI library, or none could write");
    const std::optional<Recording> finished = finish_recording(folder);
    const Recording recording = finished ? *finished : Recording{load_workload(folder)->info().ranks};
    if (recording.oversubscribed || recording.crowded) {
      print_warning(
          fmt::format("a host ran more {} than it has cores for them, which stretches compute times; use --clock cpu",
                      recording.crowded ? "threads" : "ranks"));
    }
    report.data["ranks"] = recording.ranks;
    report.text = fmt::format("Recorded {} in {}\n", counted(recording.ranks, "rank"), folder.string());
  } catch (const CutShort& fault) {
    if (status == 0) throw std::runtime_error(fault.what());
    print_warning(fault.what());
  } catch (const InputError& fault) {
    fs::remove(journals, error);  // only if it is empty
    if (status == 0) throw;
    print_warning(fault.what());
  }
  return report;
}

}  // namespace

Command record_command() {
  using enum Option::Kind;
  return {"record",
          "Run an MPI program, and record its calls as OTF2",
          "record -o melt -- mpirun -n 8 lmp -in in.melt",
          {{"-o", "DIR", "A new folder", required},
           {"--clock", "CLOCK", "wall, or cpu for a run with more ranks or threads than cores", optional, "wall"},
           {"--callers", "N", "A call site also names so many callers, where a library makes the calls", optional, "0"},
           {"--recorder", "FILE", "A recorder built for another MPI, or for a launcher such as srun"},
           {"COMMAND", "", "The launcher and its arguments, after --", repeated}},
          run_record};
}

}  // namespace fabrisim
