#pragma once

#include <filesystem>

#include "mpi_replay/formats/pytorch/rank_trace.hpp"

namespace fabrisim::pytorch {

/// What a replay needs of a node of Chakra's `et_def.proto`.
struct ChakraNode {
  enum class Type : std::uint8_t { invalid, metadata, load, store, compute, send, receive, collective };

  std::uint64_t id = 0;
  Type type = Type::invalid;
  bool on_host = false;
  /// Its thread or stream.
  std::optional<std::int64_t> lane{};
  std::optional<Clock> start{};
  Time duration{};
  /// Synthetic traces give these in place of a duration.
  double flops = 0;
  Bytes tensor{};
  /// Where its dependencies end in `ChakraNodes`; those of the next node start there.
  std::size_t data_end = 0;
  std::size_t control_end = 0;
  /// An index into `ChakraNodes::communications`.
  std::optional<std::uint32_t> communication{};
};

/// One rank's file, in its order.
struct ChakraNodes {
  std::vector<ChakraNode> nodes;
  /// The ids of the nodes that each waits for.
  std::vector<std::uint64_t> data_dependencies;
  std::vector<std::uint64_t> control_dependencies;
  std::vector<Communication> communications;
  std::vector<ProcessGroup> groups;
  /// 0 if the file does not say.
  std::uint32_t world_size = 0;
  /// It was converted from a recording of PyTorch, and not generated.
  bool is_converted = false;
};

ChakraNodes read_chakra_nodes(const std::filesystem::path& path);

}  // namespace fabrisim::pytorch
