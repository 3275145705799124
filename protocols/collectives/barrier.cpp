#include "protocols/collectives/algorithms.hpp"

namespace fabrisim {

Schedule barrier_dissemination(const CollectiveCall& call) {
  for (std::uint32_t distance = 1; distance < call.size; distance *= 2) {
    co_yield Step{.send = {call.ahead(distance)}, .receive = {call.behind(distance)}};
  }
}

}  // namespace fabrisim
