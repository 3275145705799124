#pragma once

#include <optional>
#include "mpi_replay/formats/otf2/archive.hpp"
#include "mpi_replay/formats/recording/remarks.hpp"
#include "mpi_replay/trace/mpi_function.hpp"
#include "mpi_replay/trace/trace_builder.hpp"

namespace fabrisim::otf2 {

/// An MPI function, with the counts of its calls that are "described" by records of what they did, and of those that
/// are "bare", with only an Enter and a Leave.
struct Function {
  MpiFunction traits;
  CallId id = 0;
  std::int64_t described = 0;
  std::int64_t bare = 0;
};

/// What the translators of all ranks share: the archive's functions and communicators, and which tracer wrote it.
class Context {
 public:
  Context(const Definitions& definitions, TraceBuilder& builder);

  [[nodiscard]] const Definitions& definitions() const { return definitions_; }
  [[nodiscard]] TraceBuilder& builder() const { return builder_; }
  /// Null unless the region is an MPI function.
  Function* function_of(std::uint32_t region);
  /// Our recorder defines a region for each call site. In other archives, the site is the region around the call.
  SiteId site_of(std::uint32_t region, std::optional<std::uint32_t> around);
  Function& function_named(const MpiFunction& traits);
  CommunicatorId communicator(std::uint32_t reference, RankId rank);
  /// A record's peer or root as MPI numbers it.
  std::int64_t peer_of(const Record& record, RankId rank);

  /// Whether this tracer writes a record for every message. If so, a bare send or receive had MPI_PROC_NULL as its
  /// peer.
  [[nodiscard]] bool describes_every_transfer() const { return by_us() || definitions_.creator.starts_with("Score-P"); }
  /// Whether `fabrisim record` wrote the archive.
  [[nodiscard]] bool by_us() const { return our_format_ != 0; }
  /// The version of our recording format, or 0 for another tracer's archive.
  [[nodiscard]] int our_format() const { return our_format_; }
  [[nodiscard]] bool by_eztrace() const { return by_eztrace_; }
  /// Lists as incomplete the calls of each send or receive function that the tracer never described at all.
  void lose_undescribed_functions();

 private:
  const Definitions& definitions_;
  TraceBuilder& builder_;
  int our_format_ = 0;
  bool by_eztrace_ = false;
  bool world_taken_ = false;
  std::map<std::string, Function> functions_;
  HashMap<Function*> by_region_;
  HashMap<SiteId> sites_;  // by region
  HashMap<CommunicatorId> communicators_;
};

}  // namespace fabrisim::otf2
