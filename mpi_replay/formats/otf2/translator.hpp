#pragma once

#include "mpi_replay/formats/otf2/context.hpp"
#include "mpi_replay/formats/otf2/windows.hpp"

namespace fabrisim::otf2 {

/// One MPI call with the records between its Enter and its Leave.
struct Call {
  Function* function = nullptr;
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
  struct Open {
    RequestId id;
    Mark mark;
    CallId call;
    bool collective;
    bool in_neighbourhood = false;
  };

  void translate_bare(const Call& call);
  void translate_record(const Call& call, const Record& record);
  void note_parameter(const Record& record);
  void complete(const Record& record);
  void blocking_collective(const Call& call, const Record& record);
  Operation send_of(const Call& call, const Record& record);
  Operation receive_of(const Record& record);
  Operation collective_of(const Record& record, Collective kind);

  Context& context_;
  RankLog& log_;
  Windows windows_;
  HashMap<Open> open_;
  std::optional<SendMode> next_mode_;
  Operation next_reduction_;
  bool in_neighbourhood_ = false;
  /// Of the next collective: the bytes to each peer, and from each.
  std::array<std::vector<Bytes>, 2> listed_;
};

}  // namespace fabrisim::otf2
