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

void OperationStore::write_times(RankId rank, std::int64_t index, std::span<const Time> times) {
  ranks_[rank].times.write(*file_, index, std::as_bytes(times));
}

Time OperationStore::time_of(RankId rank, std::int64_t index) const {
  Time time;
  ranks_[rank].times.read(*file_, index, std::as_writable_bytes(std::span(&time, 1)));
  return time;
}

void OperationStore::visit(RankId rank, std::int64_t first, std::int64_t end,
                           const std::function<void(const Operation&, std::int64_t)>& see) const {
  std::vector<Operation> operations;
  for (std::int64_t index = first; index < end;) {
    read(rank, index, std::min(block, end - index), operations);
    for (const Operation& operation : operations) see(operation, index++);
  }
}

void OperationStore::revise(RankId rank, const std::function<bool(Operation&)>& visit) {
  std::vector<Operation> operations;
  for (std::int64_t index = 0; index < count(rank); index += block) {
    read(rank, index, block, operations);
    bool changed = false;
    for (Operation& operation : operations) changed = visit(operation) || changed;
    if (changed) write(rank, index, operations);
  }
}

}  // namespace fabrisim
