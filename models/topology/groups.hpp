#pragma once

#include "models/topology/topology.hpp"

/// What dragonfly and dragonfly+ share: groups that are all joined, and nodes that fill them.
namespace fabrisim {

/// One global link, seen from a group: the switch and port where it starts, and the switch where it ends. A `member` is
/// a switch's number among those of its group that have global links.
struct Gate {
  std::uint32_t member;
  std::uint32_t port;
  std::uint32_t far_member;
};

/// Which switches the links between groups join. A group's global links are listed copy by copy and, within a copy, by
/// how far ahead the other group is. Its members take equal runs of that list. Every group has the same plan.
class GlobalLinks {
 public:
  struct Shape {
    std::uint32_t groups = 1;
    std::uint32_t links_per_pair = 1;
  };

  /// Members' global ports start at `first_port`.
  GlobalLinks(Shape shape, std::uint32_t members, std::uint32_t first_port);

  [[nodiscard]] std::uint32_t groups() const { return shape_.groups; }
  /// How many ports a member has, its local ones included.
  [[nodiscard]] std::uint32_t ports_of(std::uint32_t member) const { return ports_[member]; }
  /// Ordered by member.
  [[nodiscard]] std::span<const Gate> between(std::uint32_t from_group, std::uint32_t to_group) const {
    const std::size_t ahead =
        to_group + shape_.groups * static_cast<std::uint32_t>(to_group < from_group) - from_group - 1;
    return {gates_.data() + ahead * shape_.links_per_pair, shape_.links_per_pair};
  }
  /// Of the cuts between the groups, and through all of them.
  [[nodiscard]] Bandwidth narrowest_cut(const Wiring& wiring, std::span<const Bandwidth> by_class, LinkClass own) const;

  /// Member 0 of group `g` is switch `g * switches_per_group + first_member`.
  void connect(Wiring& wiring, std::uint32_t switches_per_group, std::uint32_t first_member,
               LinkClass link_class) const;

 private:
  Shape shape_;
  std::vector<std::uint32_t> ports_;
  std::vector<Gate> gates_;
};

/// Reads `topology.links_per_group_pair`.
GlobalLinks::Shape read_global_links(Settings& settings, std::uint32_t groups, std::uint32_t members);

/// By node, the sockets of its NICs.
using Attachments = std::vector<std::vector<Wiring::Socket>>;

struct HostPorts {
  std::uint32_t groups;
  std::uint32_t switches_per_group;
  /// The first so many switches of a group have NICs, on their first ports.
  std::uint32_t hosting_switches;
  std::uint32_t ports_each;
};

/// Reads how nodes fill the groups: how many, with how many NICs, on how many switches each.
Attachments read_attachments(Settings& settings, HostPorts ports);
void attach(Wiring& wiring, const Attachments& attachments);

}  // namespace fabrisim
