#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "models/topology/ids.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

/// What a stretch of the critical path was spent on. docs/results.md explains each.
enum class Cause : std::uint8_t {
  recorded,
  software,
  copies,
  handshakes,
  retries,
  wire,
  distance,
  nic,
  fabric,
  compute
};
inline constexpr auto cause_names = std::to_array<std::string_view>(
    {"recorded", "software", "copies", "handshakes", "retries", "wire", "distance", "nic", "fabric", "compute"});

/// The time that one link, or one label of work, added to a path.
struct Contribution {
  std::uint32_t key = 0;
  /// At least this.
  Time time;
};

/// The heaviest keys of a stream in fixed room, by the Space-Saving algorithm (Metwally et al., 2005). It keeps every
/// key that has more than one `Size`th of the weight, and is exact until it has seen more keys than that.
template <std::size_t Size>
class Heaviest {
 public:
  void add(std::uint32_t key, Time time) {
    Entry* least = entries_.data();
    for (Entry& entry : entries_) {
      if (entry.key == key) {
        entry.own += time;
        return;
      }
      if (entry.bound() < least->bound()) least = &entry;
    }
    *least = {key, static_cast<float>(least->bound()), time};
  }

  [[nodiscard]] std::vector<Contribution> all() const {
    std::vector<Contribution> found;
    for (const Entry& entry : entries_) {
      if (!entry.own.zero()) found.push_back({entry.key, entry.own});
    }
    return found;
  }

  [[nodiscard]] bool is_exact() const {
    for (const Entry& entry : entries_) {
      if (entry.inherited > 0) return false;
    }
    return true;
  }

 private:
  struct Entry {
    std::uint32_t key = ~std::uint32_t{0};
    float inherited = 0;
    Time own;
    [[nodiscard]] double bound() const { return inherited + own.real(); }
  };

  std::array<Entry, Size> entries_{};
};

/// A rank's entry into a call of its library.
struct CallEntry {
  RankId rank = 0;
  /// Who had kept that rank waiting last, for how long, and what it has computed since.
  RankId culprit = 0;
  Time waited;
  Time computed;
  Time time;
};

/// The links and the labelled work that most of a path's time went to, computing aside.
struct Contributors {
  /// The label of the work that is going on, and what the path had spent when it began.
  std::uint32_t label = 0;
  Time labelled_from;
  Heaviest<10> labels;
  Heaviest<16> links;
  /// The latest on the path, in a run that profiles its calls.
  CallEntry latest_call;
};

/// The critical path to an instant: the chain of dependencies that explains why it was no sooner. It is kept as running
/// totals by cause, which add up to that instant, and not as a graph. A message carries a copy, and whoever waited for
/// the message takes that over, so the path of the last rank to finish is the run's.
class Path {
 public:
  /// Also keeps contributors. Copies share them until one changes.
  static Path detailed();

  [[nodiscard]] Time end() const { return end_; }
  [[nodiscard]] Time spent(Cause cause) const {
    return cause == Cause::compute ? end_ - not_computing() : spent_[static_cast<std::size_t>(cause)];
  }
  [[nodiscard]] bool keeps_contributors() const { return contributors_ != nullptr; }
  /// Empty unless it is detailed.
  [[nodiscard]] Contributors contributors() const;

  /// For any cause but compute.
  void add(Cause cause, Time time) {
    spent_[static_cast<std::size_t>(cause)] += time;
    end_ += time;
  }
  /// Gives the time from the path's end until `time` to a cause.
  void extend_to(Time time, Cause cause) { add(cause, time - end_); }
  void compute_until(Time time) { end_ = time; }
  /// Notes that a link is responsible for some of the time. It does not lengthen the path.
  void blame(PortId link, Time time) {
    if (contributors_ && !time.zero()) own().links.add(link, time);
  }
  /// Names the work, such as an MPI call, that the following time belongs to.
  void label(std::uint32_t work) {
    if (contributors_ && contributors_->label != work) relabel(work);
  }
  void note_call(const CallEntry& entry) { own().latest_call = entry; }
  [[nodiscard]] CallEntry latest_call() const { return contributors_ ? contributors_->latest_call : CallEntry(); }

  /// A path of this length, which is divided as the time from `earlier` to `later` is.
  static Path like(const Path& earlier, const Path& later, Time length);
  void append(const Path& other);

  void fields(auto& pass) {
    bool is_detailed = contributors_ != nullptr;
    pass(spent_, end_, is_detailed);
    if (is_detailed) pass(own());
  }

 private:
  [[nodiscard]] Time not_computing() const;
  Contributors& own();
  void relabel(std::uint32_t work);

  std::array<Time, cause_names.size() - 1> spent_{};
  Time end_;
  std::shared_ptr<Contributors> contributors_;
};

}  // namespace fabrisim
