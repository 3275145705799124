#include "mpi_replay/formats/dumpi/translator.hpp"

namespace fabrisim::dumpi {

void Translator::one_sided(const Record& record) {
  const std::int64_t handle = record.get("win");
  if (record.is("MPI_Win_create")) {
    windows_.erase(handle);
    const CommunicatorId id = communicator_of(record);
    windows_.try_emplace(handle, log_, id, static_cast<std::uint32_t>(hash_of(id, windows_made_[id]++)))
        .first->second.create();
    return;
  }
  const MaybeCommunicator group = record.has("group") ? next_made() : std::nullopt;
  const auto found = windows_.find(handle);
  if (found == windows_.end())
    throw Undescribed("its window came from a call that DUMPI cannot record, such as MPI_Win_allocate");
  Window& window = found->second;
  if (record.has("dest")) {
    access(record, window);
  } else if (record.has("group")) {
    if (!group) throw Undescribed("the members of its group cannot be told from the trace");
    std::vector<RankId> ranks = builder_.communicator(*group).members();
    record.is("MPI_Win_post") ? window.post(std::move(ranks)) : window.start(std::move(ranks));
  } else if (record.is("MPI_Win_complete")) {
    window.complete();
  } else if (record.has("flag") && record.get("flag") == 0) {
    log_.fail_poll(record.gap());
  } else {
    record.is("MPI_Win_wait") || record.is("MPI_Win_test") ? window.wait() : window.fence();
  }
}

void Translator::access(const Record& record, Window& window) {
  if (record.get("dest") < 0) return;
  const RankId target = window.target(record.get("dest"));
  if (record.is("MPI_Win_lock")) {
    constexpr std::int64_t exclusive = 2;
    window.call(record.get("locktype") == exclusive ? RmaCall::lock_exclusive : RmaCall::lock_shared, target);
  } else if (record.is("MPI_Win_unlock")) {
    window.unlock(target);
  } else if (record.is("MPI_Accumulate")) {
    window.call(RmaCall::accumulate, target, bytes_of(record, ""));
  } else {
    window.call(record.is("MPI_Get") ? RmaCall::get : RmaCall::put, target, bytes_of(record, ""));
  }
}

}  // namespace fabrisim::dumpi
