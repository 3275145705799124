#include "mpi_replay/workloads/model_file/scope.hpp"

#include <cmath>

#include "sim/text.hpp"

namespace fabrisim::model_file {
namespace {

std::string place_of(const YamlTree& item) { return item.key.empty() ? item.place : item.place + ": " + item.key; }

double checked(const std::string& text, Quantity value, Wanted wanted) {
  const auto [number, dimension, with_sizes] = value;
  const bool is_time = dimension == Dimension::time;
  if (dimension == Dimension::rate) throw InputError("`{}` is a rate; divide a size by it to get a time", text);
  if (number != 0 && is_time != wanted.is_time)
    throw InputError("`{}` {}", text,
                     is_time ? "is a time, and none is wanted here" : "needs a unit of time, such as us");
  const std::string_view unit = is_time ? " s" : "";
  if (number < wanted.least || number > wanted.most) {
    throw InputError("`{}` is {:.15g}{}, outside the limits of {:.15g} to {:.15g}{}", text, number, unit, wanted.least,
                     wanted.most, unit);
  }
  if (wanted.is_size && with_sizes < 1)
    throw InputError("`{}` divides by a size; put the unit first, as in 1 MiB / 2", text);
  if (wanted.is_size && number > 0) return std::max(1.0, std::round(number));
  if (!wanted.is_whole) return number;
  if (std::abs(number - std::round(number)) > 1e-6)
    throw InputError("`{}` is {:g}, and not a whole number", text, number);
  return std::round(number);
}

}  // namespace

void refuse(const YamlTree& item, std::string_view cause) { throw InputError("{}: {}", place_of(item), cause); }

const std::string& text_of(const YamlTree& item) {
  if (item.kind != YamlTree::Kind::value) refuse(item, "takes one value, and no list or section");
  return item.value;
}

std::span<const YamlTree> items_of(const YamlTree& item) {
  if (item.kind == YamlTree::Kind::section) refuse(item, "takes a list, whose entries each start with -");
  return item.kind == YamlTree::Kind::list ? std::span(item.items) : std::span(&item, 1);
}

const std::vector<YamlTree>& entries_of(const YamlTree& section) {
  if (section.kind != YamlTree::Kind::section) refuse(section, "expected `key: value` here");
  return section.items;
}

const YamlTree* Keys::find(const std::string& key) {
  declared_.push_back(key);
  const auto found = std::ranges::find(entries_, key, &YamlTree::key);
  return found == entries_.end() ? nullptr : &*found;
}

const YamlTree& Keys::require(const std::string& key) {
  if (const YamlTree* const found = find(key)) return *found;
  refuse(section_, key + " is missing");
}

void Keys::refuse_others() const {
  for (const YamlTree& entry : entries_) {
    if (std::ranges::count(declared_, entry.key) > 0) continue;
    // Between braces, YAML ends a value at a comma.
    if (entry.kind == YamlTree::Kind::value && entry.value.empty() && &entry != entries_.data())
      refuse(entry, "a comma splits the value before it; put a formula with commas in quotes, and none in a number");
    refuse(entry, "this key has no meaning here; the nearest that has is " + nearest(entry.key, declared_));
  }
}

Scope::Scope(std::uint32_t ranks)
    : ranks_(ranks), rank_(formulas_.define("rank", {}, true)), position_(formulas_.define("position", {}, true)) {
  formulas_.define("ranks", {static_cast<double>(ranks)});
}

void Scope::add_grid(const Group& group) {
  for (std::size_t axis = 0; axis < group.axes.size(); ++axis) {
    const std::string name(1, group.axes[axis]);
    coordinates_.push_back({&formulas_.define(name, {}, true), &group, axis});
    formulas_.define("n" + name, {static_cast<double>(group.grid.lengths[axis])});
  }
}

void Scope::turn_to(RankId rank, const Group& group) {
  rank_ = rank;
  position_ = group.position(rank);
  for (const auto& [variable, own, axis] : coordinates_)
    *variable = own->holds(rank) ? own->grid.coordinate(own->position(rank), axis) : -1.0;
}

double Scope::constant(const YamlTree& item, Wanted wanted) {
  const std::string& text = text_of(item);
  return at_place(place_of(item), [&] {
    const Formulas::Compiled formula = formulas_.compile(text);
    if (formula.depends_on_rank) throw InputError("`{}` must be the same for all ranks", text);
    return checked(text, formula.evaluate(), wanted);
  });
}

ByRank Scope::by_rank(const YamlTree& item, const Group& group, Wanted wanted) {
  const std::string& text = text_of(item);
  const Formulas::Compiled formula = at_place(place_of(item), [&] { return formulas_.compile(text); });
  if (!formula.depends_on_rank) return {{constant(item, wanted)}};
  keep(item, ranks_);
  ByRank all{std::vector<double>(ranks_)};
  try {
    for (std::uint32_t position = 0; position < group.size; ++position) {
      turn_to(group.member(position), group);
      all.values[group.member(position)] = checked(text, formula.evaluate(), wanted);
    }
  } catch (const InputError& error) {
    refuse(item, fmt::format("on rank {}, {}", rank_, error.what()));
  }
  return all;
}

void Scope::keep(const YamlTree& item, std::size_t values) {
  kept_ += values;
  if (kept_ > 200'000'000) refuse(item, "past the limit of 200 million values that differ by rank");
}

}  // namespace fabrisim::model_file
