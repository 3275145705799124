#pragma once

#include <string>
#include <vector>

#include "models/topology/ids.hpp"
#include "sim/io/json_reader.hpp"

namespace fabrisim::pytorch {

/// The most ranks in a trace of PyTorch. A file can claim them without the others being there.
inline constexpr std::int64_t world_limit = std::int64_t{1} << 20;

/// PyTorch's communicator, as far as one file describes it. Any part may be missing.
struct ProcessGroup {
  std::string name{};
  std::uint32_t size = 0;
  std::vector<RankId> members{};

  auto operator<=>(const ProcessGroup&) const = default;
};

/// A rank or a count of ranks. Throws InputError if the text is none.
std::uint32_t rank_number(std::string_view text, std::string_view what);

/// Reads the list of groups that PyTorch puts in both formats. Depths count from that list.
class GroupListReader final : public JsonVisitor {
 public:
  explicit GroupListReader(std::vector<ProcessGroup>& groups) : groups_(groups) {}

  void open(int depth, std::string_view key) override;
  void close(int depth) override;
  void value(int depth, std::string_view key, std::string_view text) override;

 private:
  std::vector<ProcessGroup>& groups_;
  ProcessGroup group_;
  bool in_members_ = false;
};

}  // namespace fabrisim::pytorch
