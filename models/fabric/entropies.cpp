#include "models/fabric/entropies.hpp"

namespace fabrisim {

Entropies::Entropies(const SteeringSpec& spec, Random random)
    : random_(random), count_(std::max(spec.entropies, 1U)), turn_(random_.below(count_)), balance_(spec.balance) {}

std::uint32_t Entropies::take() {
  if (!clear_.empty()) {
    const std::uint32_t oldest = clear_.front();
    clear_.erase(clear_.begin());
    return oldest;
  }
  if (balance_ == SteeringSpec::Balance::reps) return random_.below(count_);
  // Only the first that is passed over counts as having missed its turn.
  for (std::uint32_t passed = 0; passed < penalties_.size() && penalties_[turn_] > 0; ++passed) {
    if (passed == 0) --penalties_[turn_];
    take_turn();
  }
  return take_turn();
}

void Entropies::note(std::uint32_t entropy, Feedback feedback) {
  using enum SteeringSpec::Balance;
  constexpr std::size_t most_kept = 8;
  constexpr int most_penalty = 15;
  if (feedback == Feedback::clear && balance_ >= reps) {
    if (clear_.size() == most_kept) clear_.erase(clear_.begin());
    clear_.push_back(static_cast<std::uint8_t>(entropy));
  } else if (feedback != Feedback::clear && (balance_ == bitmap || balance_ == mixed)) {
    penalties_.resize(count_);
    penalties_[entropy] =
        static_cast<std::uint8_t>(std::min(most_penalty, penalties_[entropy] + static_cast<int>(feedback)));
  }
}

}  // namespace fabrisim
