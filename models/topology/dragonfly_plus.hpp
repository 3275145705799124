#pragma once

#include "models/topology/groups.hpp"

namespace fabrisim {

/// Dragonfly+ (Shpiner et al., 2017): each group is a two-level tree, and the groups are all joined through their
/// spines. All groups are alike, with one link from each leaf to each spine.
///
/// A group's leaves come before its spines. A leaf's ports are its NICs', then one to each spine; a spine's are one to
/// each leaf, then global.
class DragonflyPlus final : public Topology {
 public:
  struct Shape {
    GlobalLinks::Shape global;
    std::uint32_t leaves = 1;
    std::uint32_t spines = 1;
    std::uint32_t nics_per_leaf = 1;

    [[nodiscard]] std::uint32_t switches_per_group() const { return leaves + spines; }
  };

  static std::unique_ptr<Topology> read(Settings& settings);
  DragonflyPlus(Shape size, const Attachments& attachments);

  [[nodiscard]] const Shape& size() const { return size_; }
  [[nodiscard]] const GlobalLinks& global() const { return global_; }

  [[nodiscard]] std::string_view family() const override { return "dragonfly+"; }
  [[nodiscard]] std::string shape() const override;
  [[nodiscard]] std::vector<std::string> link_classes() const override { return {"host", "local", "global"}; }
  [[nodiscard]] std::string switch_name(SwitchId id) const override;
  [[nodiscard]] std::string switch_class(SwitchId id) const override;
  [[nodiscard]] std::uint32_t group_of(SwitchId id) const override { return id / size_.switches_per_group(); }
  [[nodiscard]] bool groups_carry_no_transit() const override { return true; }
  [[nodiscard]] Bandwidth narrowest_cut(std::span<const Bandwidth> by_class) const override;

 private:
  Shape size_;
  GlobalLinks global_;
};

}  // namespace fabrisim
