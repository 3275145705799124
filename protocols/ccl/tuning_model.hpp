#pragma once

#include "protocols/ccl/layout.hpp"

/// How NCCL chooses: by its own estimate of each pair of algorithm and protocol. The constants are NCCL 2.30's. They
/// only choose; the time of a call is simulated.
namespace fabrisim {

/// The pairs that the hardware has for this collective, whatever NCCL_ALGO and NCCL_PROTO allow.
std::vector<CclChoice> ccl_candidates(const CclLayout& layout, Collective kind);

struct CclDecision {
  CclChoice choice;
  /// The variables allowed no candidate, so it is one that they exclude.
  bool is_overruled = false;
  /// A row of the tuner file was for this call, but names what the hardware or the variables do not allow.
  bool passes_over_rule = false;
  /// The estimate knows nothing of the proxies' rate under LL, and would else have chosen a much quicker protocol.
  bool overrates_ll = false;
};

/// `kind` is one of `ccl_collectives`, and `bytes` the whole buffer.
CclDecision choose_ccl_algorithm(const CclLayout& layout, Collective kind, Bytes bytes);

}  // namespace fabrisim
