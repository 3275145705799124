#include "mpi_replay/trace/operation_store.hpp"

#include <algorithm>

namespace fabrisim {

void OperationStore::write(RankId rank, std::int64_t index, std::span<const Operation> operations) {
  ranks_[rank].operations.write(*file_, index, std::as_bytes(operations));
  ranks_[rank].count = std::max(ranks_[rank].count, index + std::ssize(operations));
}

void OperationStore::read(RankId rank, std::int64_t index, std::int64_t most,
                          std::vector<Operation>& operations) const {
  operations.resize(static_cast<std::size_t>(std::min(most, count(rank) - index)));
  ranks_[rank].operations.read(*file_, index, std::as_writable_bytes(std::span(operations)));
}

void OperationStore::revise(RankId rank, const std::function<bool(Operation&)>& visit) {
  constexpr std::int64_t block = 1024;
  std::vector<Operation> operations;
  for (std::int64_t index = 0; index < count(rank); index += block) {
    read(rank, index, block, operations);
    bool changed = false;
    for (Operation& operation : operations) changed = visit(operation) || changed;
    if (changed) write(rank, index, operations);
  }
}

}  // namespace fabrisim
