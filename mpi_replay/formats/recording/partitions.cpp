#include "mpi_replay/formats/recording/partitions.hpp"

#include "sim/error.hpp"

namespace fabrisim::recorder {

PartitionedSends::Envelope PartitionedSends::envelope_of(const RankIds& ids, std::uint32_t rank,
                                                         const Entry& definition) {
  const std::uint32_t peer = ids.world_rank(definition.subject, definition.peer, rank);
  const bool sends = definition.kind == Kind::partitioned_send;
  return {ids.at(definition.subject), sends ? rank : peer, sends ? peer : rank, definition.tag};
}

void PartitionedSends::add(const RankIds& ids, std::uint32_t rank, const Entry& definition) {
  const Envelope envelope = envelope_of(ids, rank, definition);
  const auto partitions = static_cast<std::uint32_t>(definition.request);
  std::uint32_t& used = tags_used_[{envelope[1], envelope[2]}];
  partitionings_[envelope].push_back({partitions, definition.bytes, used});
  used += partitions;
}

PartitionedSends::Partitioning PartitionedSends::partitioning_of(const Envelope& envelope, std::size_t earlier) const {
  const auto found = partitionings_.find(envelope);
  return found != partitionings_.end() && earlier < found->second.size() ? found->second[earlier] : Partitioning{};
}

void Partitions::define(const Entry& entry) {
  const auto envelope = PartitionedSends::envelope_of(ids_, rank_, entry);
  requests_.push_back({entry, sends_.partitioning_of(envelope, made_[{entry.kind, envelope}]++)});
  requests_.back().definition.subject = ids_.private_copy_of(entry.subject);
}

void Partitions::start(Request& request, std::uint32_t partition, std::vector<Entry>& messages) {
  const bool sends = request.definition.kind == Kind::partitioned_send;
  if (sends && request.packed) messages.push_back(detail(Detail::packed));
  request.open[partition] = ++last_id_;
  messages.push_back({sends ? Kind::isend : Kind::irecv_request, request.definition.subject, request.definition.peer,
                      request.partitioning.first_tag + partition, request.partitioning.bytes_each, last_id_});
}

void Partitions::end(Request& request, std::uint32_t first, std::uint32_t last, std::vector<Entry>& messages) {
  const bool sends = request.definition.kind == Kind::partitioned_send;
  for (auto open = request.open.lower_bound(first); open != request.open.end() && open->first <= last;
       open = request.open.erase(open)) {
    if (!sends && request.packed) messages.push_back(detail(Detail::packed));
    messages.push_back({sends ? Kind::isend_complete : Kind::irecv, request.definition.subject, request.definition.peer,
                        request.partitioning.first_tag + open->first, request.partitioning.bytes_each, open->second});
  }
}

std::vector<Entry> Partitions::messages_of(const Entry& entry) {
  if (entry.kind == Kind::partitioned_send || entry.kind == Kind::partitioned_receive) define(entry);
  if (entry.kind < Kind::partitions_started || entry.kind > Kind::partitions_complete) return {};
  if (entry.subject >= requests_.size()) throw InputError("a journal is damaged: it lacks a partitioned request");
  Request& request = requests_[entry.subject];
  std::vector<Entry> messages;
  if (entry.kind == Kind::partitions_started) {
    request.packed = entry.tag == 1;
    const bool receives = request.definition.kind == Kind::partitioned_receive;
    for (std::uint32_t partition = 0; receives && partition < request.partitioning.partitions; ++partition)
      start(request, partition, messages);
  } else if (entry.kind == Kind::partition_ready) {
    start(request, entry.peer, messages);
  } else if (entry.kind == Kind::partitions_complete) {
    end(request, 0, nobody, messages);
  } else if (const std::uint64_t own = request.definition.bytes, theirs = request.partitioning.bytes_each;
             own > 0 && theirs > 0) {
    end(request, static_cast<std::uint32_t>(entry.peer * own / theirs),
        static_cast<std::uint32_t>((entry.peer * own + own - 1) / theirs), messages);
  }
  return messages;
}

}  // namespace fabrisim::recorder
