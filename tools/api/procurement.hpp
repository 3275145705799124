#pragma once

#include "tools/api/study.hpp"

/// What a machine is made of, and which to buy.
namespace fabrisim {

/// Like parts of a machine.
struct BillLine {
  /// node, nic, switch, cable, transceiver or nic-transceiver.
  std::string item;
  /// That of the switches or the links; empty for nodes and NICs.
  std::string part_class;
  std::int64_t count = 0;
  /// Of one.
  std::optional<double> price;
  std::optional<double> watts;

  [[nodiscard]] std::optional<double> cost() const {
    return price ? std::optional(*price * static_cast<double>(count)) : std::nullopt;
  }
};

/// What a machine is made of.
struct Inventory {
  /// By LinkClass. Each link of a split cable counts.
  std::vector<std::int64_t> cables;
  std::int64_t switch_links = 0;
  /// The most that one switch has cabled.
  std::uint32_t switch_ports = 0;
  /// The purchase price and the watts, with the nodes' where they have a figure. Missing unless every part of the
  /// network has one.
  std::optional<double> cost;
  std::optional<double> power;
  std::map<std::string, std::int64_t> switches_by_class;
  /// Keys, by what their values rest on. An inherited or library value is also one of the first three.
  std::vector<std::string> sourced, assumed, unmarked, defaulted, inherited;
  /// The nodes have a line only if they have a figure.
  std::vector<BillLine> bill{};
  /// `cost` without the nodes.
  std::optional<double> network_cost{};
  /// Over the whole lifetime.
  std::optional<double> support_cost{};
  std::optional<double> energy_cost{};
  /// Purchase, support and energy. Missing unless the file gives all that it takes.
  std::optional<double> lifetime_cost{};
  /// The keys for want of which `cost` is missing, and those that `lifetime_cost` needs besides.
  std::vector<std::string> cost_needs{}, lifetime_needs{};
};

/// With the figures that need a search of the wiring, which takes long on a large machine.
struct Description : Inventory, StudyResult {
  Distances distances{};
  /// One way.
  Bandwidth bisection{};
  /// The pieces with nodes that no working cable joins.
  std::uint32_t islands = 1;
};

Description describe(const MachineConfig& machine, const Execution& execution = {});
/// Every key with its value, as a machine file that needs no other.
std::string machine_file(const MachineConfig& machine, const Execution& execution = {});

struct MixEntry {
  std::shared_ptr<const Workload> workload;
  /// How often it runs, against the others.
  double weight = 1;
};

/// Values by their scope, which is "" for all runs, a workload's number from 1, a machine's name, or `NUMBER@MACHINE`.
/// The narrowest scope wins.
template <class Value>
using Scoped = std::map<std::string, Value>;

struct ComparePlan {
  std::vector<MixEntry> mix;
  /// By default the same on all machines, or one for each GPU.
  Scoped<std::uint32_t> ranks_per_node{};
  Scoped<double> compute_scale{};
  Buffers buffers = Buffers::unstated;
  bool allow_incomplete = false;
  /// Each allocation is run with so many seeds, from `seed` on.
  std::uint64_t seed = 1;
  std::uint32_t seeds = 3;
  std::vector<std::string> idle_allocations{"first", "random"};
  /// A busy machine's idle runs take these too. By default it is the scheduler's choice in a job mix, and else random.
  std::vector<std::string> busy_allocations{};
  /// At most so many copies of a job fill the machine, in place of a job mix. 0 leaves it idle.
  std::optional<std::uint32_t> copies{};
  /// Also runs with faster compute, and with the values that rest on no source made worse and better.
  bool checks_robustness = true;

  /// By workload, its share of the node-hours. If given, they count in place of the weights, whatever a run's length.
  std::vector<double> shares{};
  /// The jobs that fill a busy machine, and run the mix's workloads; null for the usual sizes.
  std::shared_ptr<const JobLog> job_log{};
  /// As in Scenario. With either, there is a job mix only if there is a log.
  std::vector<Neighbour> neighbours{};
  double background = 0;
  /// A folder that keeps finished runs, as a sweep's does; empty for none.
  std::filesystem::path cache{};
  /// Called once each workload has run once on each machine, with their names, quickest first, and their times.
  std::function<void(const std::vector<std::pair<std::string, Time>>&)> on_first_ranking{};

  [[nodiscard]] bool is_busy() const { return copies != 0U; }
  [[nodiscard]] bool has_job_mix() const { return !copies && (job_log || (neighbours.empty() && background == 0)); }
  /// Those that the ranking is over.
  [[nodiscard]] std::vector<std::string> allocations() const;
  /// Of all the shares, or else of all the weights.
  [[nodiscard]] double share_of(std::size_t workload) const;
};

/// Over seeds and allocations.
struct Sampled {
  std::vector<double> times_s;

  [[nodiscard]] double mean() const;
  [[nodiscard]] double quantile(double share) const;
  [[nodiscard]] double least() const;
  [[nodiscard]] double most() const;
  /// From the least to the most, as a share of the mean.
  [[nodiscard]] double spread() const { return mean() > 0 ? (most() - least()) / mean() : 0; }
};

/// What a contestant is run under. The last is their number.
enum Circumstances : std::uint8_t {
  when_busy,
  when_idle,
  faster_compute,
  assumed_worse,
  assumed_better,
  same_library,
  /// No runs of their own, but the ends of the busy runs' ranges.
  least_real,
  most_real,
  conditions
};

inline constexpr double faster_compute_scale = 0.25;
inline constexpr double assumed_change = 0.2;
/// A smaller ratio of two times is no lead.
inline constexpr double least_lead = 1.02;

struct Contestant {
  std::string name;
  std::string topology;
  std::uint32_t nodes = 0;
  std::uint32_t switches = 0;
  std::uint32_t nics = 0;
  Inventory inventory;
  /// Keys and values that rest on no source, or that a fit left loose.
  std::vector<std::pair<std::string, std::string>> assumed;
  /// By workload.
  std::vector<std::array<Sampled, conditions>> workloads;
  std::vector<TrialResult> samples;
  /// The mean of the workloads: by weight, or geometric by their shares.
  std::array<Sampled, conditions> mix;
  /// Of its prices; empty if it names none.
  std::string currency{};
  /// What its prices rest on, in words.
  std::string cost_source{};
  /// Its cost on the comparison's basis, unless the machines are priced in different currencies.
  std::optional<double> comparable_cost{};
  /// It has such a cost, and no other machine is both cheaper and quicker.
  bool on_frontier = false;
  /// By workload: the scenario that its runs vary.
  std::vector<Scenario> scenarios{};
  /// The machine, resolved, as the text of a machine file.
  std::string file{};
  /// By workload: the MFU of its mean time, if it is one of the generator `train`.
  std::vector<std::optional<double>> mfu{};
  /// How much of the mix all its nodes get through in a second, in no particular unit.
  double work_rate = 0;
  /// Those that are no storage nodes.
  std::uint32_t compute_nodes = 0;
  /// Of each.
  std::uint32_t cores = 0;
  /// What the ranking is by, lowest first: `mix`, or where all nodes have a price the cost of a unit of work.
  std::array<Sampled, conditions> standing{};
  /// The real machine and the library from whose errors its range comes; empty if it is made up.
  std::string measured_as{};
  /// In a ranking by cost, for each assumed price or wattage, as `KEY=VALUE`: by what share the comparable cost grows
  /// if that is `assumed_change` higher.
  std::map<std::string, double> price_doubts{};

  [[nodiscard]] bool has_range() const { return mix[least_real].mean() < mix[most_real].mean(); }
};

/// Which of their costs machines are compared by: the fullest that is alike on all that have prices.
enum class CostBasis : std::uint8_t { network, purchase, lifetime };

struct Comparison : StudyResult {
  ComparePlan plan{};
  /// Best first.
  std::vector<Contestant> machines{};
  /// They are ranked by work done for the money, and not by time.
  bool is_by_cost = false;
  CostBasis cost_basis = CostBasis::purchase;
  /// The machine whose library and node `same_library` gives to all.
  std::string reference{};
  /// Of the runs, those that the plan's cache held.
  std::int64_t cached = 0;
};

/// Ranks machines on a mix of workloads.
Comparison compare(const std::vector<MachineConfig>& machines, const ComparePlan& plan,
                   const Execution& execution = {});

struct DesignPlan {
  std::uint32_t nodes = 0;
  /// Ports on a switch.
  std::uint32_t radix = 0;
  /// The most that the network may cost, in the currency of the prices.
  std::optional<double> budget{};
  /// A list of configs/prices, or a file like them.
  std::string prices = "market-2026";
  /// Without a mix, it gets the usual one.
  ComparePlan comparison{.mix = {}, .seeds = 2};
  /// In a node.
  std::uint32_t nics = 1;
  /// Of infiniband, roce, ultra-ethernet, slingshot and generic. By default those that the price list has sections for,
  /// or else the last.
  std::vector<std::string> technologies{};
  /// Families such as `dragonfly`, or designs such as `fat-tree-2to1`. If neither these nor technologies are named, the
  /// first technology gets every shape, and the others those that are usual for them.
  std::vector<std::string> shapes{};
};

/// Gives the plan a halo, an alltoall and an allreduce, each on a quarter of its nodes, and by default one rank a NIC.
void use_usual_mix(DesignPlan& plan);

struct RejectedDesign {
  std::string name;
  /// Only if it could be built, and is over the budget.
  std::optional<double> cost;
  std::string why;
};

struct ProposedDesign {
  std::string name;
  std::string technology;
  /// Its machine file's `topology` section, in YAML.
  std::string topology;
  /// Of a NIC's link.
  Bandwidth link_rate{};
};

struct Designs : Comparison {
  std::optional<double> budget{};
  /// The machine file of each design that was compared, by name.
  std::map<std::string, std::string> files{};
  std::vector<RejectedDesign> rejected{};
  /// Those that were compared.
  std::vector<ProposedDesign> proposed{};
};

/// Proposes the cheapest fabric of each shape and technology, and compares them. Each gets the changes that have been
/// made to `common`, which needs no machine of its own.
Designs design(const MachineConfig& common, const DesignPlan& plan, const Execution& execution = {});

}  // namespace fabrisim
