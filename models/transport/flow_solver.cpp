#include "models/transport/flow_solver.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <boost/version.hpp>
#include <filesystem>
#include <system_error>

// Boost 1.86 moved this interface.
#if BOOST_VERSION >= 108600
#include <boost/process/v1.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>
#include <boost/process/pipe.hpp>
namespace process = boost::process;
#endif

#include "sim/error.hpp"

namespace fabrisim {
namespace {

/// A study runs several solvers at once. If one inherited another's pipe, that other would never see its input end.
process::pipe pipe_closed_on_exec() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  return process::pipe(ends[0], ends[1]);
}

}  // namespace

struct FlowSolver::Process {
  explicit Process(const std::string& program)
      : child(process::exe = program, (process::std_in < requests), (process::std_out > answers)) {}
  Process(const Process&) = delete;
  Process(Process&&) = delete;
  Process& operator=(const Process&) = delete;
  Process& operator=(Process&&) = delete;
  /// The solver ends when its input does.
  ~Process() {
    requests.pipe().close();
    std::error_code ignored;
    child.wait(ignored);
  }

  process::opstream requests{pipe_closed_on_exec()};
  process::ipstream answers{pipe_closed_on_exec()};
  process::child child;
};

FlowSolver::FlowSolver(const std::string& program, const flow_wire::Numbers& bandwidths) {
  if (!std::filesystem::exists(program))
    throw InputError("--model flow needs {}, which is built only where SimGrid 3.32 is installed (libsimgrid-dev)",
                     program);
  try {
    process_ = std::make_unique<Process>(program);
  } catch (const process::process_error& error) {
    throw std::system_error(error.code(), "the flow model needs " + program);
  }
  flow_wire::write(process_->requests, bandwidths);
}

FlowSolver::~FlowSolver() = default;

flow_wire::Numbers FlowSolver::ask(const flow_wire::Numbers& request) {
  flow_wire::write(process_->requests, request);
  flow_wire::Numbers answer = flow_wire::read(process_->answers);
  if (answer.empty()) throw std::runtime_error("the flow solver has stopped");
  return answer;
}

}  // namespace fabrisim
