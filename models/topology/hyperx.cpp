#include <fmt/format.h>

#include <limits>

#include "models/topology/direct_network.hpp"
#include "models/topology/min_cut.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// HyperX (Ahn et al., 2009): switches on a grid, each joined to all others of every row that it is in. The last
/// dimension is the fastest. Limits: one link joins each such pair.
class HyperX final : public DirectNetwork {
 public:
  explicit HyperX(Settings& settings) {
    const Parameter dims{"topology.dims", "", "the length of each dimension"};
    const std::vector<std::uint32_t> lengths = settings.counts(dims, {2, 1024});
    if (lengths.empty() || lengths.size() > 6) settings.refuse(dims.key, "the limit is 1 to 6 dimensions");
    double switches = 1;
    std::uint32_t ports = 0;
    for (const std::uint32_t length : lengths) {
      rows_.push_back({length, 0, std::exchange(ports, ports + length - 1)});
      switches *= length;
    }
    populate(settings, dims.key, switches, ports);
    for (std::uint32_t stride = wiring().switches(); Row & row : rows_) row.stride = stride /= row.length;
    for (SwitchId id = 0; id < wiring().switches(); ++id) {
      for (std::size_t dimension = 0; dimension < rows_.size(); ++dimension) {
        const Row& row = rows_[dimension];
        for (std::uint32_t steps = 1; row.place_of(id) + steps < row.length; ++steps) {
          const SwitchId other = id + steps * row.stride;
          wire().connect({id, row.port(id, other)}, {other, row.port(other, id)},
                         static_cast<LinkClass>(dimension + 1));
        }
      }
    }
  }

  [[nodiscard]] std::uint32_t diameter() const override { return static_cast<std::uint32_t>(rows_.size()); }
  [[nodiscard]] std::uint32_t distance(SwitchId from, SwitchId to) const override {
    return static_cast<std::uint32_t>(
        std::ranges::count_if(rows_, [&](const Row& row) { return row.place_of(from) != row.place_of(to); }));
  }
  void ways_to(SwitchId from, SwitchId to, Ports& ports) const override {
    for (const Row& row : rows_) {
      if (row.place_of(from) != row.place_of(to)) ports.push_back(row.port(from, to));
    }
  }

  [[nodiscard]] std::string_view family() const override { return "hyperx"; }
  [[nodiscard]] std::string shape() const override {
    return by_row(" x ", [](const Row& row) { return row.length; }) + " HyperX";
  }
  [[nodiscard]] std::vector<std::string> link_classes() const override {
    std::vector<std::string> names{"host"};
    for (std::size_t dimension = 0; dimension < rows_.size(); ++dimension)
      names.push_back(fmt::format("dim{}", dimension));
    return names;
  }
  [[nodiscard]] std::string switch_name(SwitchId id) const override {
    return "h" + by_row(".", [&](const Row& row) { return row.place_of(id); });
  }
  [[nodiscard]] std::uint32_t group_of(SwitchId id) const override {
    return rows_.size() == 1 ? 0 : rows_.front().place_of(id);
  }

  [[nodiscard]] Bandwidth narrowest_cut(std::span<const Bandwidth> by_class) const override {
    if (wiring().switch_of(wiring().nics() - 1) + 1 < wiring().switches()) return Topology::narrowest_cut(by_class);
    double narrowest = std::numeric_limits<double>::infinity();
    for (std::size_t dimension = 0; dimension < rows_.size(); ++dimension) {
      const Row& row = rows_[dimension];
      const std::uint32_t links = wiring().switches() / 2 * (row.length / 2);
      // No plane halves a row of odd length.
      const auto along = [&](SwitchId id) { return row.place_of(id); };
      narrowest = std::min(narrowest, row.length % 2 == 0 ? links * by_class[dimension + 1].bytes_per_s
                                                          : cut_between_halves(wiring(), by_class, along).bytes_per_s);
    }
    return {narrowest};
  }

 private:
  struct Row {
    std::uint32_t length;
    std::uint32_t stride;
    std::uint32_t first_port;

    [[nodiscard]] std::uint32_t place_of(SwitchId id) const { return id / stride % length; }
    [[nodiscard]] std::uint32_t port(SwitchId from, SwitchId to) const {
      return first_port + place_of(to) - (place_of(to) > place_of(from) ? 1 : 0);
    }
  };

  template <class Number>
  [[nodiscard]] std::string by_row(std::string_view separator, Number number) const {
    std::vector<std::string> numbers;
    numbers.reserve(rows_.size());
    for (const Row& row : rows_) numbers.push_back(std::to_string(number(row)));
    return join(numbers, separator);
  }

  std::vector<Row> rows_;
};

}  // namespace

std::unique_ptr<Topology> read_hyperx(Settings& settings) { return std::make_unique<HyperX>(settings); }

}  // namespace fabrisim
