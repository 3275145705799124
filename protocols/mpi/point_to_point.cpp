#include "protocols/mpi/point_to_point.hpp"

#include <map>

namespace fabrisim {
namespace {

Time polling_time(const JobContext& job) {
  if (job.library.poll_overhead.zero()) return {};
  std::map<NodeId, std::int64_t> ranks_on;
  std::int64_t most = 0;
  for (const RankSlot slot : job.placement) most = std::max(most, ++ranks_on[slot.node]);
  return job.library.poll_overhead * (most - 1);
}

}  // namespace

PointToPoint::PointToPoint(const JobContext& job, bool wildcards)
    : job_(job),
      library_(job.library),
      polling_(polling_time(job)),
      channel_(
          job,
          [this](const Envelope& envelope, std::uint32_t switches) { on_arrival(envelope.as<Header>(), switches); },
          [this](const Envelope& envelope, Callback departed) { prefetch_for(envelope.as<Header>(), departed); }),
      matching_(wildcards),
      queues_(job.cores.by_rank<Queues>()) {}

bool PointToPoint::is_buffered(const Header& header) const {
  return header.protocol != Protocol::rendezvous && header.gpu != GpuPath::rdma && !header.is_put &&
         costs(header).buffered_eager;
}

bool PointToPoint::needs_core(const Header& header) const {
  if (header.triggered) return false;
  return library_.matching.place == MatchingSpec::Place::software || (!library_.asynchronous && is_local(header));
}

RendezvousSpec::Kind PointToPoint::rendezvous_kind(const Header& header) const {
  if (header.gpu == GpuPath::ipc || (library_.rendezvous.local_single_copy && is_local(header)))
    return RendezvousSpec::Kind::get;
  const bool local_put = library_.rendezvous.kind == RendezvousSpec::Kind::put && is_local(header);
  return local_put ? RendezvousSpec::Kind::send : library_.rendezvous.kind;
}

Bytes PointToPoint::segment_size(const Header& header) const {
  if (header.protocol == Protocol::segmented) return costs(header).limits.eager;
  return is_buffered(header) ? costs(header).eager_piece : size_limit;
}

std::int64_t PointToPoint::segment_count(const Header& header) const {
  const Bytes each = segment_size(header);
  return header.bytes <= each ? 1 : divide_up(header.bytes.count(), each.count());
}

Bytes PointToPoint::last_segment_size(const Header& header) const {
  return header.bytes - segment_size(header) * (segment_count(header) - 1);
}

Bytes PointToPoint::first_fragment(const Header& header) const {
  return is_local(header) ? Bytes() : std::clamp(library_.remote.limits.eager, Bytes(), library_.rendezvous.first_part);
}

std::uint32_t PointToPoint::rails(const Header& header) const {
  return channel_.rails(header.key.source, header.key.receiver, header.bytes);
}

Time PointToPoint::registration_time(const Header& header) const {
  if (is_local(header) || header.triggered) return {};
  const RendezvousSpec& spec = library_.rendezvous;
  return spec.registration + (spec.registration_bandwidth ? header.bytes / *spec.registration_bandwidth : Time());
}

ChannelMessage PointToPoint::stripe(const Header& header, std::uint32_t rail, std::uint32_t rails) const {
  const Bytes rest = header.bytes - first_fragment(header);
  return {.from = header.key.source,
          .to = header.key.receiver,
          .bytes = rest * (rail + 1) / rails - rest * rail / rails,
          .bulk = !library_.rendezvous.in_stream,
          .rail = rail,
          .device = device_of(header.gpu),
          .by_nic = rendezvous_kind(header) == RendezvousSpec::Kind::get || !needs_core(header)};
}

bool PointToPoint::needs_dma(const Header& header) const {
  return job_.nodes.resources().limits_dma() && !is_local(header);
}

Time PointToPoint::buffer_access_time(const Header& header, RankId rank, Buffer buffer, bool reads) const {
  const Time packing = !buffer.contiguous && library_.pack_bandwidth ? header.bytes / *library_.pack_bandwidth : Time();
  return header.gpu == GpuPath::none ? packing : packing + gpu_access_time(job_, header.gpu, rank, header.bytes, reads);
}

Executor& PointToPoint::caller(const Header& header) const {
  if (header.triggered) return job_.nodes.gpu_streams();
  return job_.cores;
}

void PointToPoint::schedule(RankId rank, Task work, const Header& header, Action action) {
  work.then = continuing(header, action);
  if (work.takes_time() || needs_core(header)) {
    job_.cores.run(rank, work);
  } else {
    job_.nodes.nic_offload().run(rank, work);
  }
}

void PointToPoint::resume(Slot continuation) {
  const Continuation next = continuations_.take(continuation);
  (this->*next.action)(next.header);
}

void PointToPoint::to_receiver(Header header, Type type, Bytes bytes, Callback departed) {
  header.type = type;
  const bool control = type == Type::request_to_send || type == Type::finish;
  transmit({.from = header.key.source,
            .to = header.key.receiver,
            .bytes = bytes,
            .control = control,
            .device = control ? Device::core : device_of(header.gpu),
            .by_nic = type == Type::finish && (needs_dma(header) || !needs_core(header)),
            .role = type == Type::first_fragment ? MessageRole::fragment : MessageRole::usual},
           header, departed);
}

void PointToPoint::notify_receiver(Header header, Type type) {
  header.type = type;
  transmit({.from = header.key.source,
            .to = header.key.receiver,
            .control = true,
            .by_nic = true,
            .role = MessageRole::notice},
           header);
}

void PointToPoint::to_sender(Header header, Type type) {
  header.type = type;
  transmit({.from = header.key.receiver,
            .to = header.key.source,
            .control = true,
            .by_nic = header.acknowledged_on_arrival || !needs_core(header)},
           header);
}

// Only one that would start its transfer is in a race with the program.
void PointToPoint::note_if_handshake(const Header& header) {
  const MatchKey& key = header.key;
  const bool asks = header.type == Type::request_to_send && queues_[key.receiver].posted.size() > 0;
  const bool answers = header.type == Type::clear_to_send && rendezvous_kind(header) != RendezvousSpec::Kind::get;
  if ((asks || answers) && needs_core(header) && !is_local(header))
    job_.cores.note_handshake(asks ? key.receiver : key.source, header.bytes);
}

void PointToPoint::on_arrival(Header header, std::uint32_t switches) {
  const RankId receiver = header.key.receiver;
  header.switches = static_cast<std::uint16_t>(switches);
  if (header.followed) report_transfer(header, TraceStep::Kind::transfer_end);
  if (!library_.asynchronous) note_if_handshake(header);
  switch (header.type) {
    case Type::segment:
      job_.cores.run(
          receiver,
          {{}, library_.control_overhead, received_copy(header, is_buffered(header) ? segment_size(header) : Bytes())});
      break;
    case Type::eager:
      count_arrival(header);
      if (header.acknowledged_on_arrival) {
        to_sender(header, Type::acknowledgement);
        header.send = no_slot;
      }
      [[fallthrough]];
    case Type::request_to_send: schedule(receiver, {}, header, &PointToPoint::match); break;
    case Type::first_fragment: break;
    case Type::data:
    case Type::finish:
    case Type::gpu_copy: count_receive_completion(header); break;
    case Type::reading_eager: start_eager_write(header); break;
    case Type::read_eager: count_eager_dma(header); break;
    case Type::retry_data: to_sender(header, Type::resend); break;
    case Type::retry_request:
      header.type = Type::request_to_send;
      on_match(header, header.receive, {});
      break;
    case Type::clear_to_send: on_clear_to_send(header); break;
    case Type::resend: to_receiver(header, Type::data, header.bytes); break;
    case Type::acknowledgement: count_send_completion(header.send); break;
  }
}

void PointToPoint::prefetch_for(const Header& header, Callback departed) const {
  const MatchKey& key = header.key;
  if (departed || header.type == Type::acknowledgement) {
    job_.cores.prefetch_core(key.source);
    sends_[departed ? static_cast<Slot>(departed.token()) : header.send].done.prefetch();
  } else if (header.type >= Type::clear_to_send) {
    job_.cores.prefetch_core(key.source);
    channel_.prefetch_send(key.source, key.receiver);
  } else if (header.type != Type::first_fragment) {
    job_.cores.prefetch_core(key.receiver);
    if (header.protocol == Protocol::rendezvous) channel_.prefetch_send(key.receiver, key.source);
    receives_.prefetch_item(header.receive);
    if (header.receive != no_slot) return;
    matching_.prefetch_receive(key);
    prefetch(queues_[key.receiver]);
  }
}

void PointToPoint::prefetch_send(Slot slot) const {
  const MatchKey& key = sends_[slot].header.key;
  channel_.prefetch_send(key.source, key.receiver);
}

void PointToPoint::count_arrival(const Header& header) {
  const MatchKey& key = header.key;
  job_.counter.count({key.source, key.receiver, header.bytes, header.protocol, header.switches, header.started},
                     pack(key.source, key.receiver), job_.engine.now());
  if (header.switches > 0) job_.cores.note_arrival(key.receiver, header.bytes, header.started);
}

std::vector<Unfinished> PointToPoint::unfinished() const {
  std::vector<Unfinished> all;
  for (const Slot slot : sends_.slots()) {
    const SendRequest& request = sends_[slot];
    const Header& header = request.header;
    const bool over_limit =
        header.protocol == Protocol::rendezvous && header.gpu != GpuPath::ipc && request.mode == SendMode::standard;
    all.push_back({header.key, header.bytes, true, over_limit, request.done});
  }
  for (const Slot slot : receives_.slots())
    all.push_back({receives_[slot].key, {}, false, false, receives_[slot].done});
  return all;
}

std::vector<Unfinished> PointToPoint::unreceived() const {
  std::vector<Unfinished> all;
  for (const Slot slot : unexpected_.slots()) {
    const Header& header = unexpected_[slot].header;
    all.push_back({header.key, header.bytes, true, false, {}});
  }
  return all;
}

}  // namespace fabrisim
