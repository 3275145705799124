#include <fmt/format.h>

#include "models/topology/direct_network.hpp"

namespace fabrisim {
namespace {

/// The field of q elements, each written as its polynomial's digits in the base of q's prime.
class FiniteField {
 public:
  explicit FiniteField(std::uint32_t size) : size_(size) {
    while (size % prime_ != 0) ++prime_;
    std::uint32_t power = prime_;
    while (power < size) power *= prime_;
    // Some polynomial for x^n makes x a generator.
    for (std::uint32_t overflow = 1; power == size && overflow < size && powers_.size() + 1 != size; ++overflow) {
      powers_ = {1};
      for (std::uint32_t next = times_x(1, overflow); next != 1 && powers_.size() < size;
           next = times_x(next, overflow))
        powers_.push_back(next);
    }
  }

  /// False unless its size is a prime's power.
  [[nodiscard]] bool exists() const { return powers_.size() + 1 == size_; }
  [[nodiscard]] std::uint32_t power(std::size_t exponent) const { return powers_[exponent % powers_.size()]; }
  [[nodiscard]] std::uint32_t sum(std::uint32_t a, std::uint32_t b) const {
    return a + b == 0 ? 0 : (a + b) % prime_ + prime_ * sum(a / prime_, b / prime_);
  }
  [[nodiscard]] std::uint32_t product(std::uint32_t a, std::uint32_t b) const {
    return a * b == 0 ? 0 : power(logarithm(a) + logarithm(b));
  }

 private:
  [[nodiscard]] std::size_t logarithm(std::uint32_t a) const {
    return static_cast<std::size_t>(std::ranges::find(powers_, a) - powers_.begin());
  }
  [[nodiscard]] std::uint32_t times_x(std::uint32_t a, std::uint32_t overflow) const {
    std::uint32_t result = a * prime_ % size_;
    for (std::uint32_t times = a * prime_ / size_; times > 0; --times) result = sum(result, overflow);
    return result;
  }

  std::uint32_t size_;
  std::uint32_t prime_ = 2;
  std::vector<std::uint32_t> powers_;
};

/// Slim Fly (Besta and Hoefler, 2014): a graph of McKay, Miller and Siran, with 2 q^2 switches and diameter 2. A rack
/// has one column of q switches from each of its two halves.
class SlimFly final : public DirectNetwork {
 public:
  explicit SlimFly(Settings& settings)
      : q_(settings.count({"topology.q", "", "a prime's power: there are 2 q^2 switches"}, {3, 64})) {
    const FiniteField field(q_);
    if (!field.exists()) settings.refuse("topology.q", "must be a prime's power, such as 5, 7, 8, 9, 11 or 13");
    const std::uint32_t steps = (q_ + (q_ % 4 == 3 ? 1 : 0)) / 2;
    populate(settings, "topology.q", 2.0 * q_ * q_, q_ + steps);
    joined_.resize(std::size_t{wiring().switches()} * wiring().switches());
    std::vector<std::uint32_t> used(wiring().switches());
    const auto join_once = [&](SwitchId a, SwitchId b) {
      if (are_joined(a, b)) return;
      joined_[std::size_t{a} * used.size() + b] = joined_[std::size_t{b} * used.size() + a] = true;
      wire().connect({a, used[a]++}, {b, used[b]++}, group_of(a) == group_of(b) ? 1 : 2);
    };
    const auto at = [&](std::uint32_t half, std::uint32_t x, std::uint32_t y) { return (2 * x + half) * q_ + y; };
    for (std::uint32_t x = 0; x < q_; ++x) {
      for (std::uint32_t y = 0; y < q_; ++y) {
        for (std::uint32_t step = 0; step < steps; ++step) {
          // Even powers in one half and odd ones in the other. If -1 is no square, they swap after half of the steps.
          const std::uint32_t exponent = 2 * step - (q_ % 4 == 3 && 2 * step >= steps ? 1 : 0);
          for (const std::uint32_t half : {0U, 1U})
            join_once(at(half, x, y), at(half, x, field.sum(y, field.power(exponent + half))));
        }
        for (std::uint32_t slope = 0; slope < q_; ++slope)
          join_once(at(1, slope, y), at(0, x, field.sum(field.product(slope, x), y)));
      }
    }
  }

  [[nodiscard]] std::uint32_t diameter() const override { return 2; }
  [[nodiscard]] std::uint32_t distance(SwitchId from, SwitchId to) const override {
    return from == to ? 0 : are_joined(from, to) ? 1 : 2;
  }
  void ways_to(SwitchId from, SwitchId to, Ports& ports) const override {
    const std::uint32_t left = distance(from, to);
    for (std::uint32_t port = 0; port < degree(); ++port) {
      if (distance(to, neighbour(from, port)) < left) ports.push_back(port);
    }
  }

  [[nodiscard]] std::string_view family() const override { return "slim-fly"; }
  [[nodiscard]] std::string shape() const override {
    return fmt::format("Slim Fly, {} racks of {} switches", q_, 2 * q_);
  }
  [[nodiscard]] std::vector<std::string> link_classes() const override { return {"host", "local", "global"}; }
  [[nodiscard]] std::string switch_name(SwitchId id) const override {
    return fmt::format("r{}.s{}", group_of(id), id % (2 * q_));
  }
  [[nodiscard]] std::uint32_t group_of(SwitchId id) const override { return id / (2 * q_); }

 private:
  [[nodiscard]] bool are_joined(SwitchId a, SwitchId b) const {
    return joined_[std::size_t{a} * wiring().switches() + b];
  }

  std::uint32_t q_;
  std::vector<bool> joined_;
};

}  // namespace

std::unique_ptr<Topology> read_slim_fly(Settings& settings) { return std::make_unique<SlimFly>(settings); }

}  // namespace fabrisim
