#pragma once

#include "mpi_replay/formats/otf2/context.hpp"
#include "mpi_replay/formats/recording/entry.hpp"
#include "mpi_replay/trace/window.hpp"

namespace fabrisim::otf2 {

/// Turns one rank's one-sided records into operations.
class Windows {
 public:
  Windows(Context& context, RankLog& log) : context_(context), log_(log) {}

  /// `function` is the MPI call that holds the record. If that ends an epoch, `overlap` says whether another thread's
  /// calls came within it.
  void translate(const std::string& function, const Record& record, recorder::Overlap overlap);

 private:
  Window& window_of(const Record& record);
  RankId target_of(const Record& record);
  void transfer(RmaCall call, const Record& record);
  void synchronise_group(const std::string& function, const Record& record, recorder::Overlap overlap);

  Context& context_;
  RankLog& log_;
  std::map<std::uint32_t, Window> windows_;
  /// The target of each transfer that may not be complete yet, by its window and OTF2's matching id.
  std::map<std::pair<std::uint32_t, std::uint64_t>, RankId> targets_;
};

}  // namespace fabrisim::otf2
