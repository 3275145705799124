#include "protocols/mpi/messenger.hpp"

namespace fabrisim {

Messenger::Messenger(const JobContext& job, bool wildcards)
    : job_(job),
      library_(job.library),
      channel_(
          job,
          [this](const Envelope& envelope, std::uint32_t switches) { on_arrival(envelope.as<Header>(), switches); },
          [this](const Envelope& envelope, Callback departed) { warm(envelope.as<Header>(), departed); }),
      gpu_(job),
      matching_(wildcards),
      queues_(job.cores.by_rank<Queues>()) {}

bool Messenger::is_buffered(const Header& header) const {
  return header.protocol != Protocol::rendezvous && header.gpu != GpuPath::rdma && costs(header).buffered_eager;
}

bool Messenger::needs_core(const Header& header) const {
  if (header.triggered) return false;
  return library_.matching.place == MatchingSpec::Place::software || (!library_.asynchronous && is_local(header));
}

RendezvousSpec::Kind Messenger::rendezvous_kind(const Header& header) const {
  if (header.gpu == GpuPath::ipc || (library_.rendezvous.local_single_copy && is_local(header)))
    return RendezvousSpec::Kind::get;
  const bool local_put = library_.rendezvous.kind == RendezvousSpec::Kind::put && is_local(header);
  return local_put ? RendezvousSpec::Kind::send : library_.rendezvous.kind;
}

Bytes Messenger::segment(const Header& header) const {
  if (header.protocol == Protocol::segmented) return costs(header).limits.eager;
  return is_buffered(header) ? costs(header).eager_piece : size_limit;
}

std::int64_t Messenger::segments(const Header& header) const {
  const Bytes each = segment(header);
  return header.bytes <= each ? 1 : divide_up(header.bytes.count(), each.count());
}

Bytes Messenger::first_part(const Header& header) const {
  return is_local(header) ? Bytes() : std::clamp(library_.remote.limits.eager, Bytes(), library_.rendezvous.first_part);
}

std::uint32_t Messenger::rails(const Header& header) const {
  return channel_.rails(header.key.source, header.key.receiver, header.bytes);
}

Time Messenger::registration(const Header& header) const {
  if (is_local(header) || header.triggered) return {};
  const RendezvousSpec& spec = library_.rendezvous;
  return spec.registration + (spec.registration_bandwidth ? header.bytes / *spec.registration_bandwidth : Time());
}

Task Messenger::buffering(const Header& header, Callback then, Time cost, Bytes copy) const {
  const std::optional<Bandwidth>& bandwidth = costs(header).buffer_bandwidth;
  const double slower_s = bandwidth ? 1 / bandwidth->bytes_per_s - 1 / job_.machine.node.copy_bandwidth.bytes_per_s : 0;
  if (slower_s >= 0) return {then, cost, copy, false, static_cast<float>(1e12 * slower_s)};
  // A copy that stays in the cache is quicker than the core's, and loads the memory that much less.
  return {
      then, cost,
      Bytes(std::llround(copy.real() * job_.machine.node.copy_bandwidth.bytes_per_s / bandwidth.value().bytes_per_s))};
}

Time Messenger::packing(Buffer buffer, Bytes bytes) const {
  return !buffer.contiguous && library_.pack_bandwidth ? bytes / *library_.pack_bandwidth : Time();
}

void Messenger::after(RankId rank, Task work, const Header& header, Action action) {
  if (work.cost.zero() && work.copy.zero() && !needs_core(header)) {
    (this->*action)(header);
    return;
  }
  work.then = Callback::to<&Messenger::run_deferred>(this, deferred_.add({header, action}));
  job_.cores.run(rank, work);
}

void Messenger::run_deferred(Slot slot) {
  const Deferred deferred = deferred_.take(slot);
  (this->*deferred.action)(deferred.header);
}

void Messenger::to_receiver(Header header, Kind kind, Bytes bytes, Callback departed) {
  header.kind = kind;
  channel_.send(
      {header.key.source, header.key.receiver, bytes, false, 0, kind == Kind::request || kind == Kind::finish}, header,
      departed);
}

void Messenger::to_sender(Header header, Kind kind) {
  header.kind = kind;
  channel_.send({.from = header.key.receiver, .to = header.key.source, .control = true}, header);
}

void Messenger::on_arrival(Header header, std::uint32_t switches) {
  const RankId receiver = header.key.receiver;
  header.switches = static_cast<std::uint16_t>(switches);
  switch (header.kind) {
    case Kind::segment:
      job_.cores.run(receiver,
                     buffering(header, {}, library_.control_overhead, is_buffered(header) ? segment(header) : Bytes()));
      break;
    case Kind::eager: count_arrival(header); [[fallthrough]];
    case Kind::request: after(receiver, {}, header, &Messenger::match); break;
    case Kind::first_part: break;
    case Kind::data:
    case Kind::finish:
    case Kind::copied: on_part(header); break;
    case Kind::retry: to_sender(header, Kind::resend); break;
    case Kind::request_again:
      header.kind = Kind::request;
      accept(header, header.receive, {});
      break;
    case Kind::reply: on_reply(header); break;
    case Kind::resend: to_receiver(header, Kind::data, header.bytes); break;
    case Kind::acknowledgement: part_sent(header.send); break;
  }
}

void Messenger::warm(const Header& header, Callback departed) const {
  if (departed || header.kind >= Kind::reply) {
    if (!departed && header.send == no_slot) return;
    prefetch(sends_[departed ? static_cast<Slot>(departed.token()) : header.send]);
    job_.cores.warm(header.key.source);
  } else if (header.kind == Kind::eager || header.kind == Kind::request) {
    matching_.warm(header.key);
    prefetch(queues_[header.key.receiver]);
    job_.cores.warm(header.key.receiver);
  } else if (header.kind == Kind::data || header.kind == Kind::finish) {
    prefetch(receives_[header.receive]);
    job_.cores.warm(header.key.receiver);
  }
}

void Messenger::count_arrival(const Header& header) {
  const MatchKey& key = header.key;
  job_.counter.count({key.source, key.receiver, header.bytes, header.protocol, header.switches, header.started},
                     pack(key.source, key.receiver), job_.engine.now());
}

std::vector<Unfinished> Messenger::unfinished() const {
  std::vector<Unfinished> all;
  for (const Slot slot : sends_.slots()) {
    const Sending& sending = sends_[slot];
    const Header& header = sending.header;
    const bool over_limit =
        header.protocol == Protocol::rendezvous && header.gpu != GpuPath::ipc && sending.mode == SendMode::standard;
    all.push_back({header.key, header.bytes, true, over_limit, sending.done});
  }
  for (const Slot slot : receives_.slots())
    all.push_back({receives_[slot].key, {}, false, false, receives_[slot].done});
  return all;
}

std::vector<Unfinished> Messenger::unreceived() const {
  std::vector<Unfinished> all;
  for (const Slot slot : unexpected_.slots()) {
    const Header& header = unexpected_[slot].header;
    all.push_back({header.key, header.bytes, true, false, {}});
  }
  return all;
}

}  // namespace fabrisim
