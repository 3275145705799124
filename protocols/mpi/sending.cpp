#include "protocols/communicator.hpp"
#include "protocols/mpi/point_to_point.hpp"

namespace fabrisim {

Protocol PointToPoint::protocol_of(const Send& send, const Header& header) const {
  if (header.gpu == GpuPath::ipc) return Protocol::rendezvous;
  if (header.is_put) return Protocol::eager;
  if (library_.self_eager && send.key.source == send.key.receiver)
    return send.bytes <= *library_.self_eager ? Protocol::eager : Protocol::rendezvous;
  const bool blocks = is_collective_context(send.key.context_id) ? send.blocks_in_collective : !send.has_request;
  return costs(header).limits.protocol_for(send.bytes,
                                           blocks && send.mode == SendMode::standard && !send.buffer.on_gpu);
}

Time PointToPoint::send_overhead(const Send& send, const Header& header) const {
  if (header.triggered) return {};  // the host did this work when it prepared the call
  Time cost = costs(header).send_overhead + job_.lock_overhead;
  if (header.protocol == Protocol::short_message) cost += library_.short_overhead;
  if (header.protocol == Protocol::eager || header.protocol == Protocol::segmented) cost += library_.eager_overhead;
  if (header.protocol == Protocol::rendezvous) cost += registration_time(header);
  if (send.has_request) cost += library_.request_overhead;
  return cost;
}

void PointToPoint::send(const Send& send, Callback done) {
  const RankId rank = send.key.source;
  Header header{.key = send.key, .bytes = send.bytes, .started = job_.engine.now(), .triggered = send.buffer.triggered};
  header.gpu = gpu_path(job_, rank, send.key.receiver, send.bytes, send.buffer);
  header.is_put = send.buffer.is_put;
  header.protocol = protocol_of(send, header);
  if (send.mode == SendMode::unanswered && header.protocol == Protocol::rendezvous) header.protocol = Protocol::eager;
  job_.counter.count_start(header.protocol);
  header.followed = job_.nodes.observers().follow(
      rank, send.key.receiver, {send.bytes, header.protocol, is_collective_context(send.key.context_id)});

  const bool copies = header.protocol != Protocol::rendezvous && (is_local(header) || is_buffered(header));
  const bool returns_at_once = send.mode == SendMode::buffered;
  const Slot slot = sends_.add({header, returns_at_once ? Callback() : done, send.mode});
  // A task for each segment. The first bears the costs of the call, and the library's core sends the others.
  Executor* executor = &caller(header);
  Time cost = send_overhead(send, header) + channel_.connect(rank, send.key.receiver) +
              buffer_access_time(header, rank, send.buffer, true);
  Bytes left = send.bytes;
  for (std::int64_t more = segment_count(header) - 1; more > 0; --more, left -= segment_size(header)) {
    executor->run(rank, {Callback::to<&PointToPoint::send_segment>(this, slot), cost,
                         buffer_copy(header, copies ? segment_size(header) : Bytes())});
    executor = &job_.cores;
    cost = library_.control_overhead;
  }
  executor->run(rank, {Callback::to<&PointToPoint::start_send, &PointToPoint::prefetch_send>(this, slot), cost,
                       buffer_copy(header, copies ? left : Bytes())});
  if (returns_at_once) job_.cores.run(rank, {reporting(header, TraceStep::Kind::send_complete, rank, done)});
}

void PointToPoint::send_segment(Slot slot) {
  const Header& header = sends_[slot].header;
  if (has_eager_dma(header)) start_eager_read(slot);
  to_receiver(header, Type::segment, segment_size(header));
}

void PointToPoint::start_send(Slot slot) {
  Header header = sends_[slot].header;
  if (header.protocol == Protocol::rendezvous) {
    header.send = slot;
    to_receiver(header, Type::request_to_send);
    if (const Bytes bytes = first_fragment(header); !bytes.zero()) to_receiver(header, Type::first_fragment, bytes);
    return;
  }
  if (has_eager_dma(header)) start_eager_read(slot);
  const bool synchronous = sends_[slot].mode == SendMode::synchronous;
  header.acknowledged_on_arrival = !synchronous && header.bytes > library_.acknowledged_above && !is_local(header);
  const bool awaits_answer = synchronous || header.acknowledged_on_arrival;
  if (awaits_answer) header.send = slot;
  to_receiver(header, Type::eager, last_segment_size(header),
              awaits_answer ? Callback() : Callback::to<&PointToPoint::count_send_completion>(this, slot));
}

void PointToPoint::on_clear_to_send(const Header& header) {
  if (rendezvous_kind(header) == RendezvousSpec::Kind::get) {
    send_data(header);  // the NIC serves a read by itself
    return;
  }
  const Task work{{},
                  needs_core(header) ? library_.control_overhead : Time(),
                  is_local(header)
                      ? job_.nodes.resources().copy_between(header.key.receiver, header.key.source, header.bytes)
                      : MemoryCopy()};
  schedule(header.key.source, work, header, &PointToPoint::send_data);
}

void PointToPoint::send_data(const Header& header) {
  const RendezvousSpec::Kind kind = rendezvous_kind(header);
  const std::uint32_t stripes = rails(header);
  const bool ends_on_departure = kind != RendezvousSpec::Kind::get;
  if (ends_on_departure) sends_[header.send].completions_left = stripes * (needs_dma(header) ? 2 : 1);
  Header data = header;
  data.type = Type::data;
  for (std::uint32_t rail = 0; rail < stripes; ++rail) {
    const ChannelMessage message = stripe(header, rail, stripes);
    if (needs_dma(header)) channel_.start_dma(message, true, continuing(header, &PointToPoint::after_reading));
    transmit(message, data,
             ends_on_departure ? Callback::to<&PointToPoint::count_send_completion>(this, header.send) : Callback());
  }
  // Naming the receive asks for a `finish` once the data has left.
  if (kind == RendezvousSpec::Kind::put) sends_[header.send].header.receive = header.receive;
}

// The network does not wait for the memory, so the receiver is told when that has done its part.
void PointToPoint::after_reading(const Header& header) {
  notify_receiver(header, Type::finish);
  if (rendezvous_kind(header) != RendezvousSpec::Kind::get) count_send_completion(header.send);
}

void PointToPoint::count_send_completion(Slot slot) {
  if (--sends_[slot].completions_left > 0) return;
  const SendRequest request = sends_.take(slot);
  if (request.header.receive != no_slot) to_receiver(request.header, Type::finish);
  const RankId rank = request.header.key.source;
  if (request.done)
    job_.cores.run(rank, {reporting(request.header, TraceStep::Kind::send_complete, rank, request.done)});
}

}  // namespace fabrisim
