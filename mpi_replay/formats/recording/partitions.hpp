#pragma once

#include "mpi_replay/formats/recording/journal_reader.hpp"

/// Turns MPI 4's partitioned communication into ordinary messages: one for each of the sender's partitions, sent when
/// it is ready. The receiver may divide its buffer differently, and only here, with all journals at hand, is the
/// sender's division known.
namespace fabrisim::recorder {

/// Every rank's MPI_Psend_init.
class PartitionedSends {
 public:
  /// The communicator, the sender's and the receiver's world ranks, and the tag.
  using Envelope = std::array<std::uint32_t, 4>;
  /// How a sender has divided its buffer.
  struct Partitioning {
    std::uint32_t partitions = 0;
    std::uint64_t bytes_each = 0;
    /// Each partition between two ranks has a tag of its own.
    std::uint32_t first_tag = 0;
  };

  static Envelope envelope_of(const RankIds& ids, std::uint32_t rank, const Entry& definition);
  void add(const RankIds& ids, std::uint32_t rank, const Entry& definition);
  /// That of the send which matches a request, given how many `earlier` requests had the same envelope: they match in
  /// the order in which they were made. A receive with no send gets no partitions.
  [[nodiscard]] Partitioning partitioning_of(const Envelope& envelope, std::size_t earlier) const;

 private:
  std::map<Envelope, std::vector<Partitioning>> partitionings_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> tags_used_;
};

/// One rank's partitioned requests.
class Partitions {
 public:
  Partitions(const PartitionedSends& sends, RankIds& ids, std::uint32_t rank) : sends_(sends), ids_(ids), rank_(rank) {}

  /// The starts and completions of ordinary requests that an entry stands for.
  std::vector<Entry> messages_of(const Entry& entry);

 private:
  struct Request {
    /// It names a private copy of the communicator, so that partitions never match the program's other messages.
    Entry definition;
    PartitionedSends::Partitioning partitioning;
    bool packed = false;
    /// The ids of the messages under way, by the sender's partition.
    std::map<std::uint32_t, std::uint64_t> open{};
  };

  void define(const Entry& entry);
  void start(Request& request, std::uint32_t partition, std::vector<Entry>& messages);
  static void end(Request& request, std::uint32_t first, std::uint32_t last, std::vector<Entry>& messages);

  const PartitionedSends& sends_;
  RankIds& ids_;
  std::uint32_t rank_;
  std::vector<Request> requests_;
  std::map<std::pair<Kind, PartitionedSends::Envelope>, std::size_t> made_;
  /// Request ids for the messages, far above those that the recorder gives.
  std::uint64_t last_id_ = std::uint64_t{1} << 62U;
};

}  // namespace fabrisim::recorder
