#pragma once

#include "mpi_replay/formats/otf2/context.hpp"
#include "mpi_replay/formats/otf2/windows.hpp"

namespace fabrisim::otf2 {

/// One MPI call with the records between its Enter and its Leave.
struct Call {
  Function* function = nullptr;
  SiteId site = 0;
  /// The compute time since the previous call.
  Time gap;
  Time duration;
  std::vector<Record> records;
};

/// Turns one rank's calls into operations.
class Translator {
 public:
  Translator(Context& context, RankLog& log) : context_(context), log_(log), windows_(context, log) {}

  void translate(const Call& call);
  void close();

 private:
  /// A request that has been started and has not completed yet.
  struct Open {
    RequestId id;
    LogIndex log_index;
    const Function* function;
    bool collective;
    bool in_neighbourhood = false;
    /// For a communicator's split: the request of its exchange of colours, which is the operation before `log_index`.
    RequestId colours = blocking;
  };
  /// What our recorder's parameters say about the record that follows them.
  struct Details {
    std::optional<SendMode> mode;
    Operation operation;
    /// The bytes to each peer, and from each.
    std::array<std::vector<Bytes>, 2> listed;
    bool in_neighbourhood = false;
    recorder::Overlap overlap = recorder::Overlap::none;
    /// What a probe found.
    Record found;
  };

  void translate_bare(const Call& call);
  void translate_bare_other(const Call& call);
  void fail_poll(const Call& call);
  void bare_probe(const Call& call);
  bool translate_exchange(const Call& call);
  void translate_record(const Call& call, const Record& record);
  void note_parameter(const Call& call, const Record& record);
  void open_request(const Call& call, const Record& record);
  void complete(const Record& record);
  void complete_collective(const Open& open, const Record& record);
  void blocking_collective(const Call& call, const Record& record);
  Operation send_of(const Call& call, const Record& record);
  Operation receive_of(const Record& record);
  Operation collective_of(const Record& record, Collective kind);

  Context& context_;
  RankLog& log_;
  Windows windows_;
  HashMap<Open> open_;
  Details next_;
  bool in_neighbourhood_ = false;
};

}  // namespace fabrisim::otf2
