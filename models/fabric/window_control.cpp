// Ultra Ethernet's two congestion controls, with the constants of its reference simulator, htsim.

#include "models/fabric/source_control.hpp"

namespace fabrisim {
namespace {

/// Network-signal congestion control: the sender's window follows marks and queueing delay together.
class Nscc final : public SourceControl {
 public:
  Nscc(const Machine& machine, Bandwidth link)
      : machine_(machine),
        link_(link),
        target_(machine.congestion_control.target_delay),
        // Its steps were tuned at 100 Gb/s and 12 us.
        scale_(to_seconds(machine.round_trip) * link.bytes_per_s / 150e3),
        base_round_trip_(machine.round_trip),
        window_(most()) {}

  Time ready_at(Time now, Bytes in_flight, std::uint32_t /*flow*/) override {
    return has_room(in_flight) ? now : until_feedback;
  }

  void on_send(Time /*now*/, Bytes /*size*/, std::uint32_t /*flow*/, Bytes in_flight, Bytes /*backlog*/,
               TransportHeader& header) override {
    if (!has_room(in_flight)) header.urgent = true;
  }

  void on_acknowledgement(Time now, const Acknowledgement& answer, Bytes in_flight) override {
    delivered_ += answer.bytes;
    to_ignore_ -= answer.bytes;
    if (answer.round_trip) base_round_trip_ = std::min(base_round_trip_, *answer.round_trip);
    const Time delay = answer.round_trip ? *answer.round_trip - base_round_trip_ : mean_delay_;
    // A long delay without a mark lies on few of the paths.
    note_delay(!answer.marked && delay > target_ ? base_round_trip_ / 4 : delay);
    if (adapts_quickly(now, answer.marked, delay > target_ * 4, in_flight)) return;
    if (!answer.marked) increase(answer.bytes.real(), delay);
    if (answer.marked && delay >= target_) decrease(now);
    if (now - stepped_ >= machine_.round_trip) {
      window_ += 0.15 * payload() * scale_;
      stepped_ = now;
    }
    bound();
  }

  void on_trim(Time now, Bytes size, Bytes in_flight) override {
    to_ignore_ -= size;
    has_lost_ = true;
    note_delay(machine_.round_trip);
    if (!adapts_quickly(now, true, true, in_flight)) window_ -= size.real();
    bound();
  }

  [[nodiscard]] bool is_at_rest() const override { return window_ >= most(); }

 private:
  [[nodiscard]] double payload() const { return machine_.packet.payload.real(); }
  [[nodiscard]] double most() const { return largest_window(machine_, link_, base_round_trip_); }
  [[nodiscard]] bool has_room(Bytes in_flight) const { return (in_flight + machine_.packet.full()).real() <= window_; }
  void bound() { window_ = std::clamp(window_, machine_.packet.full().real(), most()); }
  void note_delay(Time delay) { mean_delay_ += (delay - mean_delay_) / 80; }

  void increase(double bytes, Time delay) {
    if (delay >= target_) {
      window_ += 5 * payload() * scale_ * bytes / window_;
      return;
    }
    calm_bytes_ = delay < machine_.round_trip / 14 ? calm_bytes_ + bytes : 0;
    window_ += calm_bytes_ > window_ ? bytes * scale_ / 4
                                     : 4 * payload() * scale_ * to_seconds(target_ - delay) / 12e-6 * bytes / window_;
  }

  void decrease(Time now) {
    calm_bytes_ = 0;
    if (mean_delay_ <= target_ || now - decreased_ <= base_round_trip_) return;
    window_ *= std::max(0.5, 1 - 0.8 * (mean_delay_ - target_).real() / mean_delay_.real());
    decreased_ = now;
  }

  /// Where hardly anything gets through, the window drops to what did. Marks of what was already under way then say
  /// nothing new. Returns whether this feedback is dealt with.
  bool adapts_quickly(Time now, bool marked, bool is_severe, Bytes in_flight) {
    if (marked && to_ignore_ > Bytes()) return true;
    if (now <= period_end_) return false;
    const bool collapses = !period_end_.zero() && (has_lost_ || is_severe) && delivered_.real() < most() / 8;
    if (collapses) {
      window_ = delivered_.real();
      bound();
      to_ignore_ = in_flight;
      has_lost_ = false;
    }
    delivered_ = {};
    period_end_ = now + base_round_trip_ + target_;
    return collapses;
  }

  const Machine& machine_;
  Bandwidth link_;
  Time target_;
  double scale_;
  Time base_round_trip_;
  double window_;
  double calm_bytes_ = 0;
  Time mean_delay_;
  /// When the window last took its step of each round trip, and when it was last cut.
  Time stepped_;
  Time decreased_;
  Time period_end_;
  Bytes delivered_;
  Bytes to_ignore_;
  bool has_lost_ = false;
};

/// Receiver-credit congestion control. A sender starts with a window's credit, and gets back what it has used at the
/// pace of the receiver's `GrantPacer`.
class Rccc final : public SourceControl {
 public:
  explicit Rccc(double window) : most_(static_cast<std::int64_t>(window)), credit_(most_) {}

  // One that has not asked for credit may not get any soon, so it sends a packet to ask.
  Time ready_at(Time now, Bytes /*in_flight*/, std::uint32_t /*flow*/) override {
    return credit_ > Bytes() || !has_asked_ ? now : until_feedback;
  }

  void on_send(Time /*now*/, Bytes size, std::uint32_t /*flow*/, Bytes /*in_flight*/, Bytes backlog,
               TransportHeader& header) override {
    credit_ -= size;
    header.wants_grant = has_asked_ = !backlog.zero() && backlog > credit_;
  }

  // The receiver knows that a trimmed packet will come again.
  void on_trim(Time /*now*/, Bytes /*size*/, Bytes /*in_flight*/) override { has_asked_ = true; }
  void on_grant(Bytes bytes) override { credit_ = std::min(most_, credit_ + bytes); }
  [[nodiscard]] bool is_at_rest() const override { return credit_ == most_; }

 private:
  Bytes most_;
  Bytes credit_;
  bool has_asked_ = false;
};

}  // namespace

std::unique_ptr<SourceControl> make_nscc(const Machine& machine, Bandwidth link) {
  return std::make_unique<Nscc>(machine, link);
}

std::unique_ptr<SourceControl> make_rccc(const Machine& machine, Bandwidth link) {
  return std::make_unique<Rccc>(largest_window(machine, link, machine.round_trip));
}

}  // namespace fabrisim
