#include "models/transport/flow_solver.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "sim/error.hpp"

namespace fabrisim {

FlowSolver::FlowSolver(std::string program, const flow_wire::Numbers& bandwidths) {
  if (!std::filesystem::exists(program))
    throw InputError("--model flow needs {}, which is built only where SimGrid 3.32 is installed (libsimgrid-dev)",
                     program);
  std::array<int, 2> down{};
  std::array<int, 2> up{};
  if (pipe2(down.data(), O_CLOEXEC) != 0 || pipe2(up.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, down[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, up[1], STDOUT_FILENO);
  const std::array<char*, 2> arguments{program.data(), nullptr};
  const int error = posix_spawn(&child_, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(down[0]);
  close(up[1]);
  if (error != 0) throw std::system_error(error, std::generic_category(), "the flow model needs " + program);
  requests_ = fdopen(down[1], "w");
  answers_ = fdopen(up[0], "r");
  flow_wire::write(requests_, bandwidths);
}

FlowSolver::~FlowSolver() {
  static_cast<void>(std::fclose(requests_));
  static_cast<void>(std::fclose(answers_));
  waitpid(child_, nullptr, 0);
}

flow_wire::Numbers FlowSolver::ask(const flow_wire::Numbers& request) {
  flow_wire::write(requests_, request);
  flow_wire::Numbers answer = flow_wire::read(answers_);
  if (answer.empty()) throw std::runtime_error("the flow solver has stopped");
  return answer;
}

}  // namespace fabrisim
