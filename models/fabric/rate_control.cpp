// Congestion control by rate. Switches mark packets, the receiver notifies the sender, and that spaces out the flow's
// packets until its rate has recovered. Recovery is worked out when a rate is next needed, so it takes no events.

#include <cmath>

#include "models/fabric/source_control.hpp"

namespace fabrisim {
namespace {

/// DCQCN (Zhu et al., 2015), with the constants of HPCC's simulator. Rates are shares of the link.
/// Limits: there is no byte counter, so only time recovers a rate.
struct Dcqcn {
  double rate = 1;
  double target = 1;
  /// The estimate of how much is marked, and when it was last brought up to date.
  double alpha = 1;
  std::optional<Time> notified;
  std::uint32_t steps = 0;

  void cut(Time now) {
    constexpr double gain = 1.0 / 256;
    constexpr Time alpha_period = microseconds(1);
    if (notified)
      alpha = std::min(1.0, alpha * std::pow(1 - gain, (now - *notified).real() / alpha_period.real()) + gain);
    notified = now;
    // Cuts in a row keep the target that the first one set.
    if (std::exchange(steps, 0) > 0) target = rate;
    rate = std::max(1e-3, rate * (1 - alpha / 2));
  }

  void recover(const CongestionControlSpec& spec) {
    if (++steps > spec.fast_steps)
      target = std::min(1.0, target + spec.increase * (steps > 2 * spec.fast_steps ? 5 : 1));
    rate = (rate + target) / 2;
    if (rate > 0.999) *this = {};
  }
};

/// InfiniBand's (Gran et al., 2010): each notification moves a flow one entry up a table of delays between packets, and
/// a timer moves it down again. Limits: the table is taken to be linear, with a packet's time for each entry.
struct DelayTable {
  double rate = 1;
  std::uint32_t index = 0;

  void cut(Time /*now*/) { move_to(std::min(index + 1, 127U)); }
  void recover(const CongestionControlSpec& /*spec*/) { move_to(index - 1); }
  void move_to(std::uint32_t entry) { rate = 1.0 / (1 + (index = entry)); }
};

template <class Law>
class RateControl final : public SourceControl {
 public:
  RateControl(const CongestionControlSpec& spec, Bandwidth link, std::uint32_t flows)
      : spec_(spec), link_(link), flows_(flows) {}

  Time ready_at(Time now, Bytes /*in_flight*/, std::uint32_t flow) override { return std::max(now, flows_[flow].next); }

  void on_send(Time now, Bytes size, std::uint32_t flow, Bytes /*in_flight*/, Bytes /*backlog*/,
               TransportHeader& /*header*/) override {
    Flow& own = caught_up(now, flow);
    if (own.law.rate < 1) own.next = now + size / Bandwidth{link_.bytes_per_s * own.law.rate};
  }

  void on_notification(Time now, std::uint32_t flow) override {
    Flow& own = caught_up(now, flow);
    // DCQCN's timer starts anew at each cut, and InfiniBand's runs on.
    if (own.law.rate == 1 || std::is_same_v<Law, Dcqcn>) own.recovered = now;
    own.law.cut(now);
  }

  [[nodiscard]] bool is_at_rest() const override {
    return std::ranges::all_of(flows_, [](const Flow& flow) { return flow.law.rate == 1; });
  }

 private:
  struct Flow {
    Law law{};
    Time next;
    Time recovered;
  };

  Flow& caught_up(Time now, std::uint32_t flow) {
    Flow& own = flows_[flow];
    for (; own.law.rate < 1 && own.recovered + spec_.recovery_period <= now; own.recovered += spec_.recovery_period)
      own.law.recover(spec_);
    return own;
  }

  const CongestionControlSpec& spec_;
  Bandwidth link_;
  std::vector<Flow> flows_;
};

}  // namespace

std::unique_ptr<SourceControl> make_rate_control(const CongestionControlSpec& spec, Bandwidth link,
                                                 std::uint32_t flows) {
  if (spec.kind == CongestionControlSpec::Kind::dcqcn) return std::make_unique<RateControl<Dcqcn>>(spec, link, flows);
  return std::make_unique<RateControl<DelayTable>>(spec, link, flows);
}

}  // namespace fabrisim
