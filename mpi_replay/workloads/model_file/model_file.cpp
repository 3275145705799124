#include "mpi_replay/workloads/model_file/model_file.hpp"

#include "mpi_replay/workloads/generators.hpp"
#include "mpi_replay/workloads/model_file/model_workload.hpp"
#include "mpi_replay/workloads/model_file/step_reader.hpp"
#include "mpi_replay/workloads/program.hpp"
#include "sim/text.hpp"

namespace fabrisim::model_file {
namespace {

std::uint32_t read_ranks(Keys& keys, Settings& options) {
  const YamlTree* const usual = keys.find("ranks");
  const double fallback = usual == nullptr ? 0 : Scope(1).constant(*usual, {1, rank_limit, false, true});
  return options.count({"ranks", usual == nullptr ? "" : fmt::format("{}", fallback), "how many ranks"},
                       {1, rank_limit});
}

void read_parameter(const YamlTree& item, Settings& options, Formulas& formulas) {
  if (item.key == "all") refuse(item, "this name is taken; choose another");
  const std::string& usual = text_of(item);
  const Parameter option{item.key, "", "a parameter of the model"};
  const auto evaluate = [&](const std::string& text) {
    const Formulas::Compiled formula = formulas.compile(text);
    if (formula.depends_on_rank) throw InputError("`{}` must be the same for all ranks", text);
    return formula.evaluate();
  };
  Quantity value = at_place(item.place + ": " + item.key, [&] { return evaluate(usual); });
  const Dimension wanted = value.number == 0 && Formulas::has_time_unit(usual) ? Dimension::time : value.dimension;
  if (options.has(option) && (lower(usual) == "true" || lower(usual) == "false")) {
    value = {options.flag(option) ? 1.0 : 0.0};
  } else if (options.has(option)) {
    const std::string given = options.text(option);
    value = options.about(item.key, [&] { return evaluate(given); });
    if (value.number != 0 && value.dimension != wanted) {
      options.refuse(item.key, wanted == Dimension::time   ? "needs a unit of time, such as us"
                               : wanted == Dimension::rate ? "needs the unit of a rate, such as GB/s"
                                                           : "takes no time or rate");
    }
  }
  at_place(item.place, [&] { formulas.define(item.key, value); });
}

bool draws_at_random(const YamlTree& tree) {
  return tree.key == "imbalance" || tree.key == "scattered" || std::ranges::any_of(tree.items, draws_at_random);
}

/// They are evenly spaced and then shuffled, so that the mean and the slowest do not depend on luck.
ByRank paces_of(const Model& model, double imbalance) {
  if (imbalance == 0) return {{1}};
  ByRank paces{std::vector<double>(model.info.ranks)};
  // The whole job comes first, and then each role by itself.
  for (const auto& [name, group] : model.groups) {
    std::vector<double> own(group.size, 1);
    for (std::uint32_t place = 0; group.size > 1 && place < group.size; ++place)
      own[place] += imbalance * (2.0 * place / (group.size - 1) - 1);
    Random(model.seed, for_workload, 0).shuffle(own);
    for (std::uint32_t place = 0; place < group.size; ++place) paces.values[group.member(place)] = own[place];
  }
  return paces;
}

void read_grid(const YamlTree& section, Scope& scope, Group& group) {
  Keys keys(section);
  for (const YamlTree& axis : items_of(keys.require("axes"))) {
    if (text_of(axis).size() != 1 || group.axes.size() == most_axes)
      refuse(axis, "a grid has up to 6 axes, each named by one letter");
    group.axes += lower(axis.value);
  }
  if (group.axes.empty()) refuse(section, "needs an axis");
  group.grid.lengths = near_cube(group.size, group.axes.size());
  if (const YamlTree* const lengths = keys.find("lengths")) {
    if (items_of(*lengths).size() != group.axes.size())
      refuse(*lengths, "needs one for each axis; put a formula with commas in quotes");
    double product = 1;
    for (auto own = group.grid.lengths.begin(); const YamlTree& length : items_of(*lengths))
      product *= * own++ = static_cast<std::uint32_t>(scope.constant(length, {1, rank_limit, false, true}));
    if (product != group.size)
      refuse(*lengths, fmt::format("their product is {}, but the grid has {}", product, counted(group.size, "rank")));
  }
  const YamlTree* const wrap = keys.find("wrap");
  for (const YamlTree& axis : wrap == nullptr ? std::span<const YamlTree>() : items_of(*wrap)) {
    if (text_of(axis).size() != 1 || group.axes.find(lower(axis.value)) == std::string::npos)
      refuse(axis, fmt::format("wrap lists some of the axes {}, and not {}", group.axes, axis.value));
    group.grid.wraps.at(group.axes.find(lower(axis.value))) = true;
  }
  keys.refuse_others();
  at_place(section.place, [&] { scope.add_grid(group); });
}

/// As MPI_Comm_split: members of one colour form a communicator, in their order.
void add_split(const YamlTree& named, const ByRank& colours, const Group& group, Scope& scope, Model& model) {
  const auto [split, is_new] = model.splits.try_emplace(named.key);
  if (!is_new || named.key == "world") refuse(named, "this name is taken; choose another");
  scope.keep(named, std::size_t{2} * model.info.ranks);
  split->second.resize(model.info.ranks);
  std::map<double, std::vector<RankId>> by_colour;
  for (std::uint32_t position = 0; position < group.size; ++position)
    by_colour[colours[group.member(position)]].push_back(group.member(position));
  for (auto& [colour, members] : by_colour) {
    for (std::uint32_t position = 0; position < members.size(); ++position)
      split->second[members[position]] = {static_cast<CommunicatorId>(model.info.communicators.size()), position};
    model.info.communicators.push_back(Communicator::of(std::move(members)));
  }
}

void read_grid_and_communicators(Keys& keys, Group& group, Scope& scope, Model& model) {
  if (const YamlTree* const grid = keys.find("grid")) read_grid(*grid, scope, group);
  const YamlTree* const communicators = keys.find("communicators");
  if (communicators == nullptr) return;
  for (const YamlTree& colour : entries_of(*communicators))
    add_split(colour, scope.by_rank(colour, group, {any_number.least, any_number.most, false, true}), group, scope,
              model);
}

void read_role(const YamlTree& section, Scope& scope, Model& model) {
  Keys keys(section);
  const ByRank belongs = scope.by_rank(keys.require("where"), model.groups.at(""), any_number);
  Group role;
  for (RankId rank = 0; rank < model.info.ranks; ++rank) {
    role.positions.push_back(belongs[rank] != 0 ? role.size++ : Group::outside);
    if (belongs[rank] != 0) role.members.push_back(rank);
  }
  if (role.size == 0) refuse(section, fmt::format("no rank has this role in a job of {}", model.info.ranks));
  at_place(section.place, [&] { scope.formulas().define(section.key, {static_cast<double>(role.size)}); });
  Group& kept = model.groups[section.key] = std::move(role);
  add_split(section, {}, kept, scope, model);
  read_grid_and_communicators(keys, kept, scope, model);
  keys.refuse_others();
}

}  // namespace

std::unique_ptr<Workload> load(const std::string& text, const std::string& path, const std::string& name,
                               Settings& options) {
  const YamlTree file = parse_yaml(text, path);
  Keys keys(file);
  const YamlTree* const steps = keys.find("steps");
  if (steps == nullptr)
    refuse(file, "this is no model of a workload, since it has no `steps`; a machine's file goes after --on");
  keys.find("about");
  const std::uint32_t ranks = read_ranks(keys, options);
  auto model = std::make_unique<Model>();
  model->info = generated_info(name, {Communicator::world(ranks)});
  model->fingerprint = hash_of(hash_of_text(text), hash_of_text(name));
  if (const YamlTree* const scaling = keys.find("scaling"))
    model->info.scales_strongly = at_place(scaling->place, [&] {
                                    return index_among({"weak", "strong"}, scaling->value);
                                  }) == 1;

  Scope scope(ranks);
  if (draws_at_random(file)) {
    model->seed = options.count({"seed", "1", "of the imbalance and the random peers"}, {0, 1'000'000'000});
    scope.formulas().define("seed", {static_cast<double>(model->seed)});
  }
  if (const YamlTree* const parameters = keys.find("parameters")) {
    for (const YamlTree& parameter : entries_of(*parameters)) read_parameter(parameter, options, scope.formulas());
  }
  options.refuse_unknown_keys();
  for (const Parameter& option : options.declared()) model->info.options.push_back(option.key);

  Group& world = model->groups[""];
  world.size = ranks;
  read_grid_and_communicators(keys, world, scope, *model);
  if (const YamlTree* const roles = keys.find("roles")) {
    for (const YamlTree& role : entries_of(*roles)) read_role(role, scope, *model);
  }
  if (const YamlTree* const imbalance = keys.find("imbalance"))
    model->paces = paces_of(*model, scope.constant(*imbalance, {0, 1}));
  keys.refuse_others();
  read_steps(*steps, scope, *model);
  return make_workload(std::move(model));
}

}  // namespace fabrisim::model_file
