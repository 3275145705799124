#include "protocols/communicator.hpp"
#include "protocols/mpi/messenger.hpp"

namespace fabrisim {

Protocol Messenger::protocol_of(const Send& send, const Header& header) const {
  if (header.gpu == GpuPath::ipc) return Protocol::rendezvous;
  if (library_.self_eager && send.key.source == send.key.receiver)
    return send.bytes <= *library_.self_eager ? Protocol::eager : Protocol::rendezvous;
  const bool blocks = is_collective_context(send.key.context_id) ? send.blocks_in_collective : !send.has_request;
  return costs(header).limits.protocol_for(send.bytes,
                                           blocks && send.mode == SendMode::standard && !send.buffer.on_gpu);
}

void Messenger::send(const Send& send, Callback done) {
  const RankId rank = send.key.source;
  Header header{.key = send.key, .bytes = send.bytes, .started = job_.engine.now(), .triggered = send.buffer.triggered};
  const PathCosts& path = costs(header);
  header.gpu = gpu_path(job_, rank, send.key.receiver, send.bytes, send.buffer);
  header.protocol = protocol_of(send, header);
  if (send.mode == SendMode::unanswered && header.protocol == Protocol::rendezvous) header.protocol = Protocol::eager;
  job_.counter.count_start(header.protocol);

  Task work{{}, path.send_overhead + job_.lock};
  if (header.protocol == Protocol::short_message) work.cost += library_.short_overhead;
  if (header.protocol == Protocol::eager || header.protocol == Protocol::segmented)
    work.cost += library_.eager_overhead;
  if (header.protocol == Protocol::rendezvous) work.cost += registration(header);
  if (send.has_request) work.cost += library_.request_overhead;
  if (header.triggered) work.cost = job_.machine.gpu.trigger;
  work.cost += channel_.connect(rank, send.key.receiver) + packing(send.buffer, send.bytes) +
               gpu_.end_cost(header.gpu, rank, send.bytes);

  const bool copies = header.protocol != Protocol::rendezvous && (is_local(header) || is_buffered(header));
  const bool returns_at_once = send.mode == SendMode::buffered;
  const Slot slot = sends_.add({header, returns_at_once ? Callback() : done, send.mode});
  Bytes left = send.bytes;
  for (std::int64_t more = segments(header) - 1; more > 0; --more, left -= segment(header)) {
    job_.cores.run(rank,
                   buffering(header, Callback::to<&Messenger::send_segment>(this, slot),
                             std::exchange(work.cost, library_.control_overhead), copies ? segment(header) : Bytes()));
  }
  job_.cores.run(
      rank, buffering(header, Callback::to<&Messenger::start_send>(this, slot), work.cost, copies ? left : Bytes()));
  if (returns_at_once) job_.cores.run(rank, {done});
}

void Messenger::send_segment(Slot slot) {
  const Header& header = sends_[slot].header;
  to_receiver(header, Kind::segment, segment(header));
}

void Messenger::start_send(Slot slot) {
  Header header = sends_[slot].header;
  if (header.protocol == Protocol::rendezvous) {
    header.send = slot;
    to_receiver(header, Kind::request);
    if (const Bytes part = first_part(header); !part.zero()) to_receiver(header, Kind::first_part, part);
    return;
  }
  const bool synchronous = sends_[slot].mode == SendMode::synchronous;
  if (synchronous) header.send = slot;
  const Bytes rest = header.bytes - segment(header) * (segments(header) - 1);
  to_receiver(header, Kind::eager, rest, synchronous ? Callback() : Callback::to<&Messenger::part_sent>(this, slot));
}

void Messenger::on_reply(const Header& header) {
  if (rendezvous_kind(header) == RendezvousSpec::Kind::get) {
    send_data(header);  // the NIC serves a read by itself
    return;
  }
  const Task work{
      {}, needs_core(header) ? library_.control_overhead : Time(), is_local(header) ? header.bytes : Bytes()};
  after(header.key.source, work, header, &Messenger::send_data);
}

void Messenger::send_data(const Header& header) {
  const RendezvousSpec::Kind kind = rendezvous_kind(header);
  const std::uint32_t stripes = rails(header);
  const bool ends_on_departure = kind != RendezvousSpec::Kind::get;
  if (ends_on_departure) sends_[header.send].parts_left = stripes;
  Header data = header;
  data.kind = Kind::data;
  const Bytes rest = header.bytes - first_part(header);
  for (std::uint32_t rail = 0; rail < stripes; ++rail) {
    const ChannelMessage message{header.key.source, header.key.receiver,
                                 rest * (rail + 1) / stripes - rest * rail / stripes, true, rail};
    channel_.send(message, data,
                  ends_on_departure ? Callback::to<&Messenger::part_sent>(this, header.send) : Callback());
  }
  if (kind == RendezvousSpec::Kind::put) sends_[header.send].header.receive = header.receive;
}

void Messenger::part_sent(Slot slot) {
  if (--sends_[slot].parts_left > 0) return;
  const Sending sending = sends_.take(slot);
  if (sending.header.receive != no_slot) to_receiver(sending.header, Kind::finish);
  if (sending.done) job_.cores.run(sending.header.key.source, {sending.done});
}

}  // namespace fabrisim
