#pragma once

#include <set>

#include "mpi_replay/formats/dumpi/communicators.hpp"
#include "mpi_replay/formats/dumpi/datatypes.hpp"
#include "mpi_replay/formats/dumpi/requests.hpp"
#include "mpi_replay/trace/window.hpp"

namespace fabrisim::dumpi {

/// Turns one rank's records into operations.
class Translator {
 public:
  /// `made` is the rank's part of what `resolve_communicators` returns.
  Translator(TraceBuilder& builder, RankId rank, const RankFile& file, std::span<const MaybeCommunicator> made);

  void translate(const Record& record, CallId call);
  void close() { log_.close(); }

 private:
  /// Thrown where a call refers to something that the trace does not describe.
  struct Undescribed : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  void dispatch(const Record& record);
  void learn(const Record& record);
  void transfer(const Record& record, const Transfer& transfer);
  void probe(const Record& record);
  void construct(const Record& record);
  void collective(const Record& record);
  void size_v_form(const Record& record, Operation& operation);

  // These two are in windows.cpp.
  void one_sided(const Record& record);
  void access(const Record& record, Window& window);

  MaybeCommunicator next_made();
  CommunicatorId communicator_of(const Record& record);
  Bytes bytes_of(std::int64_t count, std::int64_t type) const;
  Bytes bytes_of(const Record& record, const std::string& side) const;
  std::vector<Bytes> sizes_of(const Record& record, const std::string& side) const;
  Transfer send_of(const Record& record);
  Transfer receive_of(const Record& record);

  TraceBuilder& builder_;
  RankLog log_;
  Handles handles_;
  Datatypes datatypes_;
  Requests requests_;
  std::span<const MaybeCommunicator> made_;
  std::set<std::int64_t> noncommutative_;
  std::map<std::int64_t, Window> windows_;
  std::map<CommunicatorId, std::uint32_t> windows_made_;
  bool begun_ = false;
  bool ended_ = false;
};

}  // namespace fabrisim::dumpi
