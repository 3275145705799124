#pragma once

#include <stdexcept>

#include "models/node/executor.hpp"

namespace fabrisim {

/// The NICs' offload engines, which match messages, answer handshakes and serve one-sided calls while the core is
/// busy elsewhere, as a Portals 4 or Slingshot NIC does.
///
/// Limits: their time is part of `nic.latency` and `nic.message_rate`, which the transport charges for each message.
/// So a task is done at once, and work that takes time of its own has to go to a core.
class NicOffload final : public Executor {
 public:
  void run(RankId /*rank*/, const Task& task) override {
    if (task.takes_time()) throw std::logic_error("a NIC was given a task that takes time");
    task.then();
  }
};

}  // namespace fabrisim
