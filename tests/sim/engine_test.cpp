#include <gtest/gtest.h>

#include "support/engines.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

constexpr Time lookahead = nanoseconds(10);

/// Units that hash what they see, in order, and answer with events near and far, to themselves and to others.
class Storm {
 public:
  Storm(Engine& engine, std::uint32_t units, std::uint64_t seed)
      : engine_(engine), kind_(engine.add_handler<&Storm::on_event>(this)), seen_(units), sent_(units) {
    for (UnitId unit = 0; unit < units; ++unit) {
      random_.emplace_back(seed, 0, unit);
      engine.post(Time(), unit, Tie(kind_, unit, 0));
    }
  }
  [[nodiscard]] const std::vector<std::uint64_t>& seen() const { return seen_; }

 private:
  void on_event(const Event& event) {
    const UnitId unit = event.unit;
    seen_[unit] = hash_of(seen_[unit], event.time.count(), event.tie.port(), event.payload.as<std::uint64_t>());
    for (int answers = 0; answers < 2 && sent_[unit] < 300; ++answers) {
      Random& random = random_[unit];
      const UnitId to = random.below(3) == 0 ? unit : random.below(static_cast<std::uint32_t>(seen_.size()));
      const std::array delays{Time(), picoseconds(random.below(30000)), microseconds(random.below(100)), seconds(3600)};
      const Time delay = delays[random.below(4)] + (to == unit ? Time() : lookahead);
      engine_.post(event.time + delay, to, Tie(kind_, unit, ++sent_[unit])).payload.put(seen_[unit]);
    }
  }

  Engine& engine_;
  EventKind kind_;
  std::vector<std::uint64_t> seen_;
  std::vector<std::uint32_t> sent_;
  std::vector<Random> random_;
};

std::vector<std::uint64_t> storm_on(const EngineFactory& factory, std::uint64_t seed, Time stop) {
  const auto units = static_cast<std::uint32_t>(1 + seed % 40);
  const auto engine = factory({units, lookahead});
  const Storm storm(*engine, units, seed);
  engine->stop_at(stop);
  while (engine->advance(7)) continue;
  return storm.seen();
}

TEST(Engine, WindowsInEitherOrderMatchTheHeap) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Time stop = seed % 2 == 0 ? time_limit : picoseconds(61'234);
    const auto reference = storm_on(make_heap_engine, seed, stop);
    EXPECT_EQ(storm_on(make_window_engine, seed, stop), reference) << seed;
    EXPECT_EQ(storm_on(make_reversed_engine, seed, stop), reference) << seed;
  }
}

struct Poster {
  Engine& engine;
  Time delay;
  void on_event(const Event& event) { engine.post(event.time + delay, 1 - event.unit, event.tie); }
};

std::string error_posting_every(Time delay) {
  const auto engine = make_window_engine({2, lookahead});
  Poster poster{*engine, delay};
  engine->post(Time(), 0, Tie(engine->add_handler<&Poster::on_event>(&poster), 0, 0));
  return error_of([&] { engine->run(); });
}

TEST(Engine, RefusesAnEventInsideTheLookahead) { EXPECT_EQ(lacks(error_posting_every(Time(1)), {"lookahead"}), ""); }

TEST(Engine, TimeNeverWraps) { EXPECT_EQ(lacks(error_posting_every(seconds(86400)), {"limit of 30 days"}), ""); }

}  // namespace
}  // namespace fabrisim
