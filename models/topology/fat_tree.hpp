#pragma once

#include "models/topology/topology.hpp"

namespace fabrisim {

/// An extended generalised fat-tree (Öhring et al., 1995) of any depth and taper. Switches are numbered level by
/// level from the leaves. A switch's ports are its children's, then its uplinks.
class FatTree final : public Topology {
 public:
  struct Level {
    std::uint32_t children = 1;
    std::uint32_t uplinks = 0;
    SwitchId first_switch = 0;
    /// The switches of this level that have the same leaves below them.
    std::uint32_t width = 1;
    std::uint32_t leaves_below = 1;
  };
  struct Position {
    std::uint32_t level;
    std::uint32_t subtree;
  };

  static std::unique_ptr<Topology> read(Settings& settings);
  /// `up` is one shorter than `down`.
  FatTree(const std::vector<std::uint32_t>& down, const std::vector<std::uint32_t>& up, std::uint32_t nics_per_node,
          std::uint32_t nodes);

  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
  [[nodiscard]] Position position(SwitchId id) const { return positions_[id]; }

  [[nodiscard]] std::string shape() const override;
  [[nodiscard]] std::vector<std::string> link_classes() const override;
  [[nodiscard]] std::string switch_name(SwitchId id) const override;
  [[nodiscard]] std::uint32_t group_of(SwitchId id) const override;
  [[nodiscard]] Bandwidth narrowest_cut(std::span<const Bandwidth> by_class) const override;

 private:
  std::vector<Level> levels_;
  std::vector<Position> positions_;
};

}  // namespace fabrisim
