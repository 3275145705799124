#include "protocols/p2p/messenger.hpp"

namespace fabrisim {

Messenger::Messenger(Parts parts, Cores& cores, bool wildcards)
    : parts_(parts),
      cores_(cores),
      job_(parts.transport.add_job(
          [this](const Envelope& envelope, std::uint32_t switches) { on_arrival(envelope.as<Header>(), switches); })),
      local_arrival_(parts.engine.add_handler<&Messenger::on_local_arrival>(this)),
      matching_(wildcards),
      unexpected_bytes_(parts.placement.size()),
      local_messages_(parts.machine.wiring().nodes()) {}

bool Messenger::is_local(const MatchKey& key) const {
  return parts_.placement[key.source].node == parts_.placement[key.receiver].node;
}

void Messenger::send(const Send& send, Callback done) {
  const Protocol protocol =
      send.mode == SendMode::unanswered ? Protocol::eager : parts_.library.protocol_for(send.bytes);
  ++statistics_.by_protocol[static_cast<std::size_t>(protocol)];
  const bool eager = protocol == Protocol::eager;
  const bool buffered = send.mode == SendMode::buffered;
  const Header header{send.key, send.bytes, parts_.engine.now(), no_slot, no_slot, eager ? Kind::eager : Kind::request};
  const Slot slot = sends_.add({header, send.mode, buffered ? Callback() : done});
  cores_.run(send.key.source, {Callback::to<&Messenger::start_send>(this, slot), parts_.library.send_overhead,
                               eager && is_local(send.key) ? send.bytes : Bytes()});
  if (buffered) cores_.run(send.key.source, {done});
}

void Messenger::start_send(Slot slot) {
  Sending& sending = sends_[slot];
  const bool awaits_answer = sending.header.kind == Kind::request || sending.mode == SendMode::synchronous;
  if (awaits_answer) sending.header.send = slot;
  transmit(sending.header, awaits_answer ? Callback() : Callback::to<&Messenger::finish_send>(this, slot));
}

void Messenger::send_data(Slot slot) {
  transmit(sends_[slot].header, Callback::to<&Messenger::finish_send>(this, slot));
}

void Messenger::finish_send(Slot slot) {
  const Sending sending = sends_.take(slot);
  if (sending.done) cores_.run(sending.header.key.source, {sending.done});
}

void Messenger::transmit(const Header& header, Callback departed) {
  ++in_flight_;
  const bool backwards = header.kind == Kind::reply || header.kind == Kind::acknowledgement;
  const RankId from = backwards ? header.key.receiver : header.key.source;
  const RankId to = backwards ? header.key.source : header.key.receiver;
  if (is_local(header.key)) {
    const Tie tie(local_arrival_, 0, local_messages_[parts_.placement[from].node]++);
    parts_.engine.post_record(parts_.engine.now() + parts_.machine.node.latency, cores_.unit_of(to), tie, header);
    departed();
    return;
  }
  const bool has_data = header.kind == Kind::eager || header.kind == Kind::data;
  Message message{.from = parts_.placement[from].nic,
                  .to = parts_.placement[to].nic,
                  .bytes = parts_.library.header + (has_data ? header.bytes : Bytes()),
                  .stream = pack(from, to) | std::uint64_t{job_} << 56U,
                  .ordered = header.kind != Kind::data,
                  .envelope = {},
                  .job = job_};
  message.envelope.put(header);
  parts_.transport.send(message, departed);
}

void Messenger::on_local_arrival(const Event& event) { on_arrival(parts_.engine.take_record<Header>(event), 0); }

void Messenger::on_arrival(const Header& header, std::uint32_t switches) {
  --in_flight_;
  switch (header.kind) {
    case Kind::eager: count_arrival(header, switches); [[fallthrough]];
    case Kind::request: match(header); break;
    case Kind::reply:
      sends_[header.send].header.kind = Kind::data;
      sends_[header.send].header.receive = header.receive;
      if (is_local(header.key)) {
        cores_.run(header.key.source, {Callback::to<&Messenger::send_data>(this, header.send), {}, header.bytes});
      } else {
        send_data(header.send);
      }
      break;
    case Kind::data:
      count_arrival(header, switches);
      finish_receive(header.receive);
      break;
    case Kind::acknowledgement: finish_send(header.send); break;
  }
}

void Messenger::count_arrival(const Header& header, std::uint32_t switches) {
  const Time now = parts_.engine.now();
  statistics_.hops.add(switches);
  statistics_.latency.add(now - header.started);
  statistics_.digest += hash_of(pack(header.key.source, header.key.receiver), header.bytes.count(), now.count());
}

void Messenger::match(const Header& header) {
  Slot receive = matching_.take_receive(header.key);
  Callback probe_done;
  if (receive != no_slot && receives_[receive].probe) {
    probe_done = receives_.take(receive).done;
    receive = matching_.take_receive(header.key);
  }
  if (receive != no_slot) {
    accept(header, receive);
  } else {
    matching_.hold(header.key, unexpected_.add(header));
    UnexpectedBytes& held = unexpected_bytes_[header.key.receiver];
    if (header.kind == Kind::eager) held.now += header.bytes;
    held.peak = std::max(held.peak, held.now);
  }
  if (probe_done) cores_.run(header.key.receiver, {probe_done});
}

void Messenger::receive(const MatchKey& key, Callback done) {
  const Slot slot = receives_.add({key, done, false});
  const Slot message = matching_.take_message(key);
  if (message == no_slot) {
    matching_.post(key, slot);
    return;
  }
  const Header header = unexpected_.take(message);
  if (header.kind == Kind::eager) unexpected_bytes_[key.receiver].now -= header.bytes;
  accept(header, slot);
}

void Messenger::probe(const MatchKey& key, Callback done) {
  if (matching_.peek_message(key) == no_slot) {
    matching_.post(key, receives_.add({key, done, true}));
  } else {
    cores_.run(key.receiver, {done});
  }
}

void Messenger::accept(Header header, Slot receive) {
  const bool has_data = header.kind == Kind::eager;
  if (header.send != no_slot) {
    header.kind = has_data ? Kind::acknowledgement : Kind::reply;
    header.receive = receive;
    transmit(header, {});
  }
  if (has_data) finish_receive(receive);
}

void Messenger::finish_receive(Slot slot) {
  const Receiving receiving = receives_.take(slot);
  cores_.run(receiving.key.receiver, {receiving.done, parts_.library.receive_overhead});
}

MessageStatistics Messenger::statistics() const {
  MessageStatistics result = statistics_;
  for (RankId rank = 0; rank < unexpected_bytes_.size(); ++rank) {
    if (unexpected_bytes_[rank].peak <= result.unexpected_peak) continue;
    result.unexpected_peak = unexpected_bytes_[rank].peak;
    result.unexpected_peak_rank = rank;
  }
  return result;
}

std::vector<Unfinished> Messenger::unfinished() const {
  std::vector<Unfinished> all;
  for (const Slot slot : sends_.slots()) {
    const auto& [header, mode, done] = sends_[slot];
    all.push_back({header.key, header.bytes, true, header.kind == Kind::request && mode == SendMode::standard, done});
  }
  for (const Slot slot : receives_.slots())
    all.push_back({receives_[slot].key, {}, false, false, receives_[slot].done});
  return all;
}

std::vector<Unfinished> Messenger::unreceived() const {
  std::vector<Unfinished> all;
  for (const Slot slot : unexpected_.slots())
    all.push_back({unexpected_[slot].key, unexpected_[slot].bytes, true, false, {}});
  return all;
}

}  // namespace fabrisim
