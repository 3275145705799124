#pragma once

#include "models/topology/topology.hpp"

namespace fabrisim {

/// An extended generalised fat-tree (Öhring et al., 1995) of any depth and taper, once for each rail. All switches of a
/// level are alike; an irregular tree needs a site's own file.
///
/// Switches are numbered level by level from the leaves. A switch's ports are its children's, then its uplinks; the
/// links of one pair are neighbours.
class FatTree final : public Topology {
 public:
  /// By level from the leaves: a switch's children, its parents, and its links to each parent.
  struct Shape {
    std::vector<std::uint32_t> down;
    /// These two are one shorter than `down`.
    std::vector<std::uint32_t> up;
    std::vector<std::uint32_t> parallel;
    std::uint32_t rails = 1;
    /// NIC k of each node joins a leaf of rail k, within one tree.
    bool rail_optimised = false;
  };
  struct Level {
    std::uint32_t children = 1;
    std::uint32_t links_to_child = 1;
    std::uint32_t uplinks = 0;
    SwitchId first_switch = 0;
    /// The switches of this level that have the same leaves below them.
    std::uint32_t width = 1;
    std::uint32_t leaves_below = 1;
    /// The ways up from one leaf to this level.
    std::uint32_t ways_up = 1;

    [[nodiscard]] std::uint32_t first_uplink() const { return children * links_to_child; }
  };
  struct Position {
    std::uint32_t level;
    std::uint32_t subtree;
  };

  static std::unique_ptr<Topology> read(Settings& settings);
  FatTree(const Shape& size, std::uint32_t nics_per_node, std::uint32_t nodes);

  /// By LinkClass. The taper in `shape` is one of bandwidths.
  void set_link_rates(std::vector<Bandwidth> rates) { rates_ = std::move(rates); }

  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
  [[nodiscard]] Position position(SwitchId id) const { return positions_[id]; }
  [[nodiscard]] std::uint32_t rails() const { return rails_; }
  /// A NIC's number among the host ports of its own tree, leaf by leaf.
  [[nodiscard]] std::uint32_t slot_of(NicId nic) const {
    if (striped_nics_ == 1) return nic / rails_;
    const std::uint32_t node = nic / striped_nics_;
    const std::uint32_t ports = levels_.front().children;
    return (node / ports * striped_nics_ + nic % striped_nics_) * ports + node % ports;
  }

  [[nodiscard]] std::string_view family() const override { return "fat-tree"; }
  [[nodiscard]] std::string shape() const override;
  [[nodiscard]] std::vector<std::string> link_classes() const override;
  [[nodiscard]] std::string switch_name(SwitchId id) const override;
  [[nodiscard]] std::string switch_class(SwitchId id) const override;
  [[nodiscard]] std::uint32_t group_of(SwitchId id) const override;
  [[nodiscard]] bool groups_carry_no_transit() const override { return true; }
  [[nodiscard]] Bandwidth narrowest_cut(std::span<const Bandwidth> by_class) const override;

 private:
  void connect_upwards(SwitchId id);
  [[nodiscard]] std::uint32_t leaves_in_rail() const { return levels_.back().leaves_below; }

  std::uint32_t rails_;
  /// Of a node, if they go to different leaves; else 1.
  std::uint32_t striped_nics_;
  std::vector<Level> levels_;
  std::vector<Position> positions_;
  std::vector<Bandwidth> rates_;
};

}  // namespace fabrisim
