#pragma once

#include "mpi_replay/formats/pytorch/chakra_nodes.hpp"

namespace fabrisim::pytorch {

/// Makes a task of each node. Besides their dependencies, the nodes of a thread or a stream keep their order. Those
/// that name neither take turns on the one host or the one GPU, while any number may communicate.
RankTrace graph_of_nodes(ChakraNodes file);

}  // namespace fabrisim::pytorch
