#pragma once

#include "models/topology/topology.hpp"

namespace fabrisim {

/// A torus or mesh of any dimension: a k-ary n-cube (Dally, 1990) whose dimensions may differ in length and in whether
/// they wrap. Each switch has one node, and one link to each neighbour; all links between switches are of one class.
///
/// The last dimension counts fastest. A switch's ports are its NICs', then plus and minus for each dimension.
class Torus final : public Topology {
 public:
  struct Dimension {
    std::uint32_t length = 1;
    bool wraps = true;
  };

  static std::unique_ptr<Topology> read(Settings& settings);
  Torus(std::vector<Dimension> dimensions, std::uint32_t nics_per_node, std::uint32_t nodes);

  [[nodiscard]] const std::vector<Dimension>& dimensions() const { return dimensions_; }
  [[nodiscard]] std::span<const std::uint16_t> coordinates(SwitchId id) const {
    return {coordinates_.data() + std::size_t{id} * dimensions_.size(), dimensions_.size()};
  }
  [[nodiscard]] std::uint32_t port(std::size_t dimension, bool plus) const {
    return nics_per_node_ + 2 * static_cast<std::uint32_t>(dimension) + (plus ? 0 : 1);
  }

  [[nodiscard]] std::string_view family() const override { return "torus"; }
  [[nodiscard]] std::string shape() const override;
  [[nodiscard]] std::vector<std::string> link_classes() const override { return {"host", "local"}; }
  [[nodiscard]] std::string switch_name(SwitchId id) const override;
  [[nodiscard]] std::uint32_t group_of(SwitchId id) const override { return coordinates(id)[0]; }
  [[nodiscard]] Bandwidth narrowest_cut(std::span<const Bandwidth> by_class) const override;
  [[nodiscard]] Distances distances() const override;

 private:
  std::vector<Dimension> dimensions_;
  std::uint32_t nics_per_node_;
  std::vector<std::uint16_t> coordinates_;
};

}  // namespace fabrisim
