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

/// Windows so full that they run in batches: two kinds, many equal times, and long runs of events to oneself.
class Crowd {
 public:
  Crowd(Engine& engine, std::uint32_t units, std::uint32_t depth)
      : engine_(engine),
        kinds_{engine.add_handler<&Crowd::on_event>(this), engine.add_handler<&Crowd::on_event>(this)},
        seen_(units),
        sent_(units) {
    engine.add_batch_handler<&Crowd::on_batch>(kinds_[1], this);
    for (UnitId unit = 0; unit < units; ++unit) {
      for (std::uint32_t count = 0; count < depth; ++count) post(unit, unit, Time(), hash_of(unit, count));
    }
  }
  [[nodiscard]] const std::vector<std::uint64_t>& seen() const { return seen_; }
  [[nodiscard]] std::size_t batched() const { return batched_; }

 private:
  void post(UnitId from, UnitId to, Time earliest, std::uint64_t bits) {
    const Time delay = bits % 2 == 0 ? nanoseconds(pick_below(bits, 4)) : picoseconds(pick_below(bits, 9000));
    engine_.post(earliest + delay, to, Tie(kinds_[bits / 2 % 2], from, ++sent_[from]));
  }
  void see(const Event& event) {
    seen_[event.unit] = hash_of(seen_[event.unit], engine_.now().count(), event.tie.port(), event.tie.sequence());
  }
  void answer(const Event& event) {
    Random random(seen_[event.unit], 0, 0);
    for (std::uint32_t answers = random.below(4); answers > 0 && sent_[event.unit] < 150; --answers) {
      const UnitId to = random.below(2) == 0 ? event.unit : random.below(static_cast<std::uint32_t>(seen_.size()));
      post(event.unit, to, event.time + (to == event.unit ? Time() : lookahead), random.bits());
    }
  }
  void on_event(const Event& event) {
    see(event);
    answer(event);
  }
  void on_batch(Events batch) {
    batched_ += batch.size();
    for (const Event* const event : batch) see(engine_.set_current(*event));
    for (std::size_t left = batch.size(); left > 0; --left) answer(engine_.set_current(*batch[left - 1]));
  }

  Engine& engine_;
  std::array<EventKind, 2> kinds_;
  std::vector<std::uint64_t> seen_;
  std::vector<std::uint32_t> sent_;
  std::size_t batched_ = 0;
};

TEST(Engine, BatchesMatchTheHeap) {
  // More units than are open at once; chains too long to insert into; and a machine that is mostly idle.
  for (const auto& [units, busy, depth] : {std::array{700U, 700U, 1U}, {40U, 40U, 90U}, {5000U, 60U, 2U}}) {
    for (const Time stop : {time_limit, picoseconds(21'234)}) {
      const auto heap = make_heap_engine({units, lookahead});
      const auto windows = make_window_engine({units, lookahead});
      const Crowd reference(*heap, busy, depth);
      const Crowd crowd(*windows, busy, depth);
      for (Engine* const engine : {heap.get(), windows.get()}) {
        engine->stop_at(stop);
        engine->run();
      }
      EXPECT_EQ(crowd.seen(), reference.seen()) << units;
      EXPECT_GT(crowd.batched(), busy) << units;
    }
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
