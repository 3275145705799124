#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/topology/ids.hpp"
#include "sim/pinned.hpp"

struct OTF2_Reader_struct;

namespace fabrisim::otf2 {

/// One event of an OTF2 trace, as plain values. Only the kinds that replay needs are read.
struct Record {
  enum class Kind : std::uint8_t {
    enter,
    leave,
    send,
    isend,
    isend_complete,
    receive,
    irecv_request,
    irecv,
    cancelled,
    collective,
    icollective_request,
    icollective,
    buffer_flush,
    measurement_off,
    measurement_on,
    /// A number that our own recorder adds to a call.
    parameter,
    // One-sided, with a window as the subject.
    put,
    get,
    accumulate,
    locally_complete,
    remotely_complete,
    window_collective,
    group_sync,
    lock,
    unlock,
  };
  Kind kind = Kind::enter;
  /// OTF2's id of the thread that wrote it.
  std::uint64_t location = 0;
  std::uint64_t time = 0;
  /// The id of the region, the communicator or the window, depending on `kind`.
  std::uint32_t subject = 0;
  /// The sender, receiver, root, target or group.
  std::uint32_t peer = 0;
  std::uint32_t tag = 0;
  /// OTF2's code of a collective, or 1 for an exclusive lock.
  std::uint8_t operation = 0;
  std::uint64_t request = 0;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  std::uint64_t end_time = 0;
};
using Kind = Record::Kind;

/// The archive's global definitions, by OTF2's ids.
struct Definitions {
  struct Group {
    std::vector<RankId> members;
    bool is_self = false;
    /// The peers in records are world ranks already, and not ranks within this group.
    bool global_peers = false;
  };
  struct Process {
    std::vector<std::uint64_t> threads;
    std::string host;
  };

  std::string creator;
  std::uint64_t ticks_per_s = 0;
  /// By rank.
  std::vector<Process> processes;
  std::map<std::uint32_t, std::string> regions;
  std::map<std::uint32_t, std::string> region_descriptions;
  /// MPI's communicators, each with one group, or two if it is an inter-communicator.
  std::map<std::uint32_t, std::vector<std::shared_ptr<const Group>>> communicators;
  std::map<std::uint32_t, std::shared_ptr<const Group>> groups;
  /// The communicator of each of MPI's windows.
  std::map<std::uint32_t, std::uint32_t> windows;
  /// By location: how many events the archive says that it has.
  std::map<std::uint64_t, std::uint64_t> declared_events;
};

/// An OTF2 archive, read through the OTF2 library. Bad input throws an InputError without the archive's name, which the
/// caller adds.
class Archive {
 public:
  explicit Archive(const std::filesystem::path& anchor);

  [[nodiscard]] const Definitions& definitions() const { return definitions_; }
  /// Visits the records of all of a rank's threads in the order of time. Only that rank's files are open meanwhile.
  void read_rank(RankId rank, const std::function<void(const Record&)>& visit);

 private:
  std::filesystem::path folder_;
  bool has_local_definitions_ = false;
  std::shared_ptr<OTF2_Reader_struct> reader_;
  Definitions definitions_;
};

}  // namespace fabrisim::otf2
