#include "mpi_replay/workloads/model_file/step_reader.hpp"

#include <cmath>

#include "mpi_replay/workloads/model_file/peers.hpp"
#include "mpi_replay/workloads/program.hpp"
#include "sim/text.hpp"

namespace fabrisim::model_file {
namespace {

/// The simplest fraction that is the number, or the nearest whose denominator is at most 10,000.
Repeat as_fraction(double number) {
  Repeat best{std::llround(number)};
  const auto error = [&](Repeat repeat) {
    return std::abs(static_cast<double>(repeat.times) / static_cast<double>(repeat.per) - number);
  };
  for (std::int64_t per = 2; per <= 10'000 && error(best) > 1e-9 * number; ++per) {
    if (const Repeat other{std::llround(number * static_cast<double>(per)), per}; error(other) < error(best))
      best = other;
  }
  return best;
}

/// Such as `faces`, `x`, `+x` or `+x-y`. An axis without a sign stands for both.
std::vector<Direction> directions_in(const YamlTree& item, const std::string& name, const std::string& axes) {
  std::vector<Direction> all{Direction{}};
  const auto branch = [&](std::size_t axis, std::initializer_list<int> steps) {
    for (const Direction& earlier : std::exchange(all, {})) {
      for (const int step : steps) all.emplace_back(earlier)[axis] += step;
    }
  };
  constexpr auto sets = std::to_array<std::string_view>({"faces", "edges", "corners"});
  if (const auto* const set = std::ranges::find(sets, name); set != sets.end()) {
    for (std::size_t axis = axes.size(); axis-- > 0;) branch(axis, {0, 1, -1});
    std::erase_if(all, [&](const Direction& own) {
      return std::ssize(own) - std::ranges::count(own, 0) != set - sets.begin() + 1;
    });
    if (all.empty())
      refuse(item, fmt::format("a grid with {} has no {}", axes.size() == 1 ? "one axis" : "two axes", name));
    return all;
  }
  for (std::size_t at = 0; at < name.size(); ++at) {
    const int sign = name[at] == '+' ? 1 : name[at] == '-' ? -1 : 0;
    const std::size_t axis = axes.find(name[at += sign == 0 ? 0U : 1U]);
    if (axis == std::string::npos || name.size() > 2 * most_axes)
      refuse(item,
             fmt::format("a direction is faces, edges, corners, or some of the axes {} with or without signs", axes));
    sign == 0 ? branch(axis, {1, -1}) : branch(axis, {sign});
  }
  if (std::ranges::count(all, Direction{}) > 0) refuse(item, "this direction leads nowhere");
  return all;
}

/// Whether no chain of these messages can come back to its start, however long the axes are. One that crosses an axis
/// which has ends, and which none crosses the other way, is in no circle. Then the same goes for the rest.
bool lead_one_way(std::vector<GridMessage> messages, const Grid& grid) {
  for (std::size_t turn = 0; turn < most_axes * most_axes; ++turn) {
    const std::size_t axis = turn % most_axes;
    const auto goes = [&](int sign) {
      return std::ranges::any_of(messages, [&](const GridMessage& own) { return sign * own.direction[axis] > 0; });
    };
    if (!grid.wraps[axis] && goes(1) != goes(-1))
      std::erase_if(messages, [&](const GridMessage& own) { return own.direction[axis] != 0; });
  }
  return messages.empty();
}

bool crosses_one_face(const GridMessage& message) {
  int steps = 0;
  for (const int step : message.direction) steps += std::abs(step);
  return steps == 1;
}

class StepReader {
 public:
  StepReader(Scope& scope, Model& model) : scope_(scope), model_(model) {}

  /// `runs` is how often the loop goes round in all.
  void read_body(const YamlTree& list, Step& loop, double runs) {
    for (const YamlTree& item : items_of(list)) {
      Keys keys(item);
      const YamlTree* const range = keys.find("for");
      if (range == nullptr) {
        read_step(item, keys, loop, runs);
        continue;
      }
      if (entries_of(*range).size() != 1 || range->items[0].items.size() != 2)
        refuse(*range, "takes a name with its first and last value, as in {level: [0, 3]}");
      const YamlTree& name = range->items[0];
      const double last = scope_.constant(name.items[1], {-1e9, 1e9, false, true});
      double& value = at_place(name.place, [&]() -> double& {
        return scope_.formulas().define(name.key, {scope_.constant(name.items[0], {-1e9, 1e9, false, true})});
      });
      if (value > last)
        refuse(*range,
               fmt::format("counts up, but {0} goes from {1} to {2}; to count down, use a formula such as {1} - {0}",
                           name.key, value, last));
      while (value <= last) {
        read_step(item, keys, loop, runs);
        value += 1;
      }
      scope_.formulas().forget(name.key);
    }
  }

 private:
  void read_step(const YamlTree& item, Keys keys, Step& loop, double runs) {
    if (++steps_ > 100'000) refuse(item, "past the limit of 100,000 steps");
    Step step;
    if (const YamlTree* const repeat = keys.find("repeat")) {
      const double times = scope_.constant(*repeat, {0, 1e12});
      if (times > 0 && times < 1e-4) refuse(*repeat, "a step cannot be rarer than once in 10,000");
      runs *= std::max(times, 1.0);
      if (runs > 1e13) refuse(*repeat, "past the limit of 10^13 runs of one step");
      step.repeat = as_fraction(times);
    }
    const YamlTree* const role = keys.find("role");
    step.group = role == nullptr ? loop.group : &group_named(*role);
    if (const YamlTree* const body = keys.find("steps")) {
      read_body(*body, step, runs);
    } else {
      read_action(item, keys, step);
    }
    keys.refuse_others();
    if (step.repeat.times > 0 && (step.kind != Step::Kind::loop || !step.body.empty()))
      loop.body.push_back(std::move(step));
  }

  void read_action(const YamlTree& item, Keys& keys, Step& step) {
    const YamlTree* const site = keys.find("site");
    const std::string& name = site == nullptr ? item.place : text_of(*site);
    if (!sites_.contains(name)) sites_[name] = model_.info.add_site(name);
    step.site = sites_[name];
    if (const YamlTree* const compute = keys.find("compute"))
      step.compute = scope_.by_rank(*compute, *step.group, a_time);
    if (const YamlTree* const flops = keys.find("flops")) step.flops = scope_.by_rank(*flops, *step.group, {0, 1e30});

    step.kind = Step::Kind::compute;
    const auto take = [&](const std::string& key, Step::Kind kind) {
      const YamlTree* const action = keys.find(key);
      if (action == nullptr) return action;
      if (std::exchange(step.kind, kind) != Step::Kind::compute)
        refuse(*action, "a step makes one call; start another with -");
      return action;
    };
    if (const auto* const sizes = take("exchange", Step::Kind::exchange)) read_on_grid(*sizes, keys, step);
    if (const auto* const sizes = take("pipeline", Step::Kind::pipeline)) read_on_grid(*sizes, keys, step);
    if (const auto* const size = take("send", Step::Kind::exchange)) step.peers = listed(*size, keys, *step.group);
    if (const auto* const size = take("scattered", Step::Kind::exchange)) {
      step.peers = scattered(*size, keys, *step.group);
      step.in_turn = number(keys, "in_turn", 0, flag) != 0;
    }
    if (const auto* const what = take("wait", Step::Kind::wait); what != nullptr && lower(text_of(*what)) != "all")
      refuse(*what, "takes the word all");
    for (std::size_t kind = 0; kind < collective_names.size(); ++kind) {
      if (const auto* const size = take(std::string(collective_names[kind]), Step::Kind::collective))
        read_collective(static_cast<Collective>(kind), *size, keys, step);
    }
    if (step.kind != Step::Kind::exchange) return;
    step.blocks = number(keys, "blocking", 0, flag) != 0;
    if (const YamlTree* const overlap = keys.find("overlap"))
      step.overlap = scope_.by_rank(*overlap, *step.group, a_time);
  }

  void read_collective(Collective kind, const YamlTree& size, Keys& keys, Step& step) {
    const YamlTree* const on = keys.find("on");
    if (on != nullptr) {
      const auto found = model_.splits.find(lower(text_of(*on)));
      if (found == model_.splits.end() && lower(on->value) != "world")
        refuse(*on, "there is no communicator or role " + on->value);
      step.split = found == model_.splits.end() ? nullptr : &found->second;
    }
    for (const auto& [name, group] : model_.groups) {
      if (on == nullptr && &group == step.group && !name.empty()) step.split = &model_.splits.at(name);
    }
    std::uint32_t smallest = model_.info.ranks;
    for (RankId rank = 0; (step.split != nullptr || on != nullptr) && rank < model_.info.ranks; ++rank) {
      const Membership own = step.split == nullptr ? Membership{world_communicator, rank} : (*step.split)[rank];
      if (own.position == Group::outside) continue;
      if (!step.group->holds(rank))
        refuse(*on, fmt::format("rank {} belongs to it, but not to this step's role", rank));
      smallest = std::min(smallest, model_.info.communicators[own.communicator].size());
    }
    const bool has_no_data = kind == Collective::barrier;
    const Bytes bytes(
        has_no_data && size.value.empty() ? 0 : std::llround(scope_.constant(size, has_no_data ? Wanted{} : a_size)));
    const double root = is_rooted(kind) ? number(keys, "root", 0, {0, smallest - 1.0, false, true}) : 0;
    step.collective = take_part_in(kind, 0, bytes, static_cast<std::uint32_t>(root));
    step.collective.element_bytes =
        static_cast<std::uint16_t>(number(keys, "element", 8, {1, element_limit, false, true}));
    step.blocks = number(keys, "blocking", 1, flag) != 0;
  }

  void read_on_grid(const YamlTree& sizes, Keys& keys, Step& step) {
    const Group& group = *step.group;
    if (group.axes.empty())
      refuse(sizes, "needs a grid; add one such as `grid: {axes: [x, y, z]}`, or name a role that has one");
    std::vector<GridMessage> messages;
    const bool by_direction = sizes.kind == YamlTree::Kind::section;
    for (const YamlTree& size : by_direction ? std::span(sizes.items) : std::span(&sizes, 1)) {
      const std::vector<Direction> directions = directions_in(size, by_direction ? size.key : "faces", group.axes);
      const auto bytes = std::make_shared<const ByRank>(scope_.by_rank(size, group, a_size));
      for (const Direction& direction : directions) messages.push_back({direction, bytes});
      if (messages.size() > 1000) refuse(sizes, "past the limit of 1,000 directions");
    }
    if (step.kind == Step::Kind::pipeline) {
      if (!lead_one_way(messages, group.grid))
        refuse(
            sizes,
            "its ranks would wait for each other in a circle; give one way, such as +x, along axes that do not wrap");
      // A message to a corner is received after those that go round it, so its sender must not stop for it.
      step.blocks = std::ranges::all_of(messages, crosses_one_face);
    }
    step.peers = grid_peers(group, std::move(messages), each_of(keys));
  }

  std::shared_ptr<const Peers> listed(const YamlTree& size, Keys& keys, const Group& group) {
    const YamlTree* const to = keys.find("to");
    const YamlTree* const from = keys.find("from");
    if ((to == nullptr) == (from == nullptr)) refuse(size, "needs either `to` or `from`");
    const YamlTree* const role = keys.find("to_role");
    const Group& receivers = role == nullptr ? group : group_named(*role);
    // The side that names its peer also gives the size.
    const Group& own = to != nullptr ? group : receivers;
    const Group& other = to != nullptr ? receivers : group;
    const ByRank peers = scope_.by_rank(to != nullptr ? *to : *from, own, {-1e9, other.size - 1.0, false, true});
    const ByRank bytes = scope_.by_rank(size, own, a_size);
    const std::uint32_t each = each_of(keys);
    scope_.keep(size, std::size_t{4} * own.size * each);
    std::vector<ListedMessage> messages;
    for (std::uint32_t position = 0; position < own.size; ++position) {
      const RankId rank = own.member(position);
      const RankId peer = peers[rank] < 0 ? rank : other.member(static_cast<std::uint32_t>(peers[rank]));
      if (peer == rank) continue;
      messages.insert(messages.end(), each,
                      {to != nullptr ? rank : peer, to != nullptr ? peer : rank, Bytes(std::llround(bytes[rank]))});
    }
    return listed_peers(std::move(messages));
  }

  std::shared_ptr<const Peers> scattered(const YamlTree& size, Keys& keys, const Group& group) {
    const YamlTree& peers = keys.require("peers");
    const double count = lower(text_of(peers)) == "all" ? group.size - 1 : scope_.constant(peers, {0, rank_limit});
    if (count < group.size - 1 || keys.find("reach") != nullptr) scope_.keep(peers, static_cast<std::size_t>(count));
    const auto reach = static_cast<std::uint32_t>(std::lround(number(keys, "reach", group.size, {0.5, 1e9})));
    return scattered_peers(group, scope_.by_rank(size, group, a_size), count, reach, hash_of(model_.seed, steps_));
  }

  std::uint32_t each_of(Keys& keys) {
    return static_cast<std::uint32_t>(number(keys, "messages", 1, {0, 100'000, false, true}));
  }

  double number(Keys& keys, const std::string& key, double fallback, Wanted wanted) {
    const YamlTree* const item = keys.find(key);
    return item == nullptr ? fallback : scope_.constant(*item, wanted);
  }

  [[nodiscard]] const Group& group_named(const YamlTree& role) const {
    const auto found = model_.groups.find(lower(text_of(role)));
    if (found == model_.groups.end()) refuse(role, "there is no role " + role.value);
    return found->second;
  }

  static constexpr Wanted flag{0, 1, false, true};

  Scope& scope_;
  Model& model_;
  std::map<std::string, SiteId> sites_;
  std::uint64_t steps_ = 0;
};

}  // namespace

void read_steps(const YamlTree& steps, Scope& scope, Model& model) {
  model.program.group = &model.groups.at("");
  StepReader(scope, model).read_body(steps, model.program, 1);
  // For collectives that are still under way.
  Step& last = model.program.body.emplace_back();
  last.kind = Step::Kind::wait;
  last.group = model.program.group;
}

}  // namespace fabrisim::model_file
