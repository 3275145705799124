#pragma once

#include "models/topology/topology.hpp"

namespace fabrisim {

/// A dragonfly (Kim et al., 2008): the switches of a group are all joined, and so are the groups.
/// A group's global links are listed copy by copy and, within a copy, by how far ahead the other group is; its
/// switches take equal runs of that list. A switch's ports are its NICs', then local, then global.
class Dragonfly final : public Topology {
 public:
  struct Shape {
    std::uint32_t groups = 1;
    std::uint32_t switches_per_group = 1;
    std::uint32_t nics_per_switch = 1;
    std::uint32_t links_per_group_pair = 1;
  };
  /// One global link, seen from a group. Switches are numbered within their groups.
  struct Gate {
    std::uint32_t member;
    std::uint32_t port;
    std::uint32_t far_member;
  };

  static std::unique_ptr<Topology> read(Settings& settings);
  Dragonfly(Shape size, std::uint32_t nics_per_node, std::uint32_t nodes);

  [[nodiscard]] const Shape& size() const { return size_; }
  [[nodiscard]] std::uint32_t local_port(std::uint32_t from_member, std::uint32_t to_member) const {
    return size_.nics_per_switch + to_member - (to_member > from_member ? 1 : 0);
  }
  /// The links from one group to another, ordered by member.
  [[nodiscard]] std::span<const Gate> gates(std::uint32_t from_group, std::uint32_t to_group) const {
    const std::size_t ahead = to_group + (to_group < from_group ? size_.groups : 0) - from_group - 1;
    return {gates_.data() + ahead * size_.links_per_group_pair, size_.links_per_group_pair};
  }

  [[nodiscard]] std::string shape() const override;
  [[nodiscard]] std::vector<std::string> link_classes() const override { return {"host", "local", "global"}; }
  [[nodiscard]] std::string switch_name(SwitchId id) const override;
  [[nodiscard]] std::uint32_t group_of(SwitchId id) const override { return id / size_.switches_per_group; }
  [[nodiscard]] Bandwidth narrowest_cut(std::span<const Bandwidth> by_class) const override;

 private:
  void connect_group(std::uint32_t group);

  Shape size_;
  std::vector<Gate> gates_;  // the same for every group
};

}  // namespace fabrisim
