#pragma once

#include "models/topology/groups.hpp"

namespace fabrisim {

/// A dragonfly (Kim et al., 2008): the switches of a group are all joined, and so are the groups. All groups are alike,
/// and each pair has equally many links. Groups with an inner structure, like the two dimensions of Cray's Aries, are
/// not modelled.
///
/// A switch's ports are its NICs', then local, then global.
class Dragonfly final : public Topology {
 public:
  struct Shape {
    GlobalLinks::Shape global;
    std::uint32_t switches_per_group = 1;
    std::uint32_t nics_per_switch = 1;
    std::uint32_t links_per_switch_pair = 1;
  };

  /// A switch's group, and its number within that.
  struct Place {
    std::uint32_t group;
    std::uint32_t member;
  };

  static std::unique_ptr<Topology> read(Settings& settings);
  /// Reads the link counts, for a shape whose other sizes are known.
  static Shape read_links(Settings& settings, HostPorts ports);
  /// `switch_names` may be empty, or have empty entries.
  Dragonfly(Shape size, const Attachments& attachments, std::vector<std::string> switch_names = {});

  [[nodiscard]] const Shape& size() const { return size_; }
  [[nodiscard]] const GlobalLinks& global() const { return global_; }
  [[nodiscard]] Place place(SwitchId id) const {
    // A division by multiplying, which is exact below the limit on ports.
    const auto group =
        static_cast<std::uint32_t>((__extension__ static_cast<unsigned __int128>(id) * reciprocal_) >> 63U);
    return {group, id - group * size_.switches_per_group};
  }
  /// The first of the links between two switches of a group.
  [[nodiscard]] std::uint32_t local_port(std::uint32_t from_member, std::uint32_t to_member) const {
    return size_.nics_per_switch + (to_member - (to_member > from_member ? 1 : 0)) * size_.links_per_switch_pair;
  }

  [[nodiscard]] std::string_view family() const override { return "dragonfly"; }
  [[nodiscard]] std::string shape() const override;
  [[nodiscard]] std::vector<std::string> link_classes() const override { return {"host", "local", "global"}; }
  [[nodiscard]] std::string switch_name(SwitchId id) const override;
  [[nodiscard]] std::uint32_t group_of(SwitchId id) const override { return id / size_.switches_per_group; }
  [[nodiscard]] bool groups_carry_no_transit() const override { return true; }
  [[nodiscard]] Bandwidth narrowest_cut(std::span<const Bandwidth> by_class) const override;

 private:
  void connect_group(SwitchId first);

  Shape size_;
  std::uint64_t reciprocal_ = (std::uint64_t{1} << 63U) / size_.switches_per_group + 1;
  GlobalLinks global_;
  std::vector<std::string> switch_names_;
};

}  // namespace fabrisim
