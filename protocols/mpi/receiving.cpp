#include "protocols/mpi/point_to_point.hpp"

namespace fabrisim {

void PointToPoint::receive(const MatchKey& key, Buffer buffer, Callback done) {
  Queues& queues = queues_[key.receiver];
  const Slot slot = receives_.add({key, done, buffer});
  const Slot message = matching_.take_message(key);
  const MatchingSpec& spec = library_.matching;
  if (message == no_slot) {
    matching_.post(key, slot);
    receives_[slot].ticket = queues.posted.add(!spec.entry_cost.zero());
    queues.peaks.posted = std::max(queues.peaks.posted, queues.posted.size());
    const Time search =
        spec.place == MatchingSpec::Place::software ? spec.entry_cost * queues.unexpected.size() : Time();
    if (!search.zero()) job_.cores.run(key.receiver, {{}, search});
    return;
  }
  const auto [header, ticket] = unexpected_.take(message);
  Task work{{}, search_cost(header, queues.unexpected.remove(ticket))};
  if (const Bytes held = unexpected_bytes(header); !header.dropped && (header.type == Type::eager || !held.zero())) {
    queues.bytes -= held;
    queues.buffers -= segment_count(header);
    if (spec.copies_unexpected && !header.triggered) work.copy = buffer_copy(header, held);
  }
  report(header, TraceStep::Kind::matched, key.receiver);
  on_match(header, slot, work);
}

void PointToPoint::probe(const MatchKey& key, Callback done) {
  if (matching_.peek_message(key) == no_slot) {
    matching_.post(key, receives_.add({key, done, {}, true}));
  } else {
    job_.cores.run(key.receiver, {done});
  }
}

Time PointToPoint::search_cost(const Header& header, std::uint32_t entries) const {
  const Queues& queues = queues_[header.key.receiver];
  const MatchingSpec& spec = library_.matching;
  const bool overflowed = queues.bytes > spec.unexpected_limit || queues.buffers > spec.unexpected_buffers;
  if (spec.place == MatchingSpec::Place::hybrid && overflowed)
    return library_.control_overhead + spec.entry_cost * entries;
  return needs_core(header) ? spec.entry_cost * entries : Time();
}

void PointToPoint::match(const Header& header) {
  Queues& queues = queues_[header.key.receiver];
  Slot receive = matching_.take_receive(header.key);
  Callback probe_done;
  if (receive != no_slot && receives_[receive].probe) {
    probe_done = receives_.take(receive).done;
    receive = matching_.take_receive(header.key);
  }
  // Earlier segments were copied as they came.
  const bool copies = header.type == Type::eager && is_buffered(header);
  const MemoryCopy copy = received_copy(header, copies ? last_segment_size(header) : Bytes());
  if (receive != no_slot) {
    report(header, TraceStep::Kind::matched, header.key.receiver);
    on_match(header, receive, {{}, search_cost(header, queues.posted.remove(receives_[receive].ticket)), copy});
  } else {
    add_unexpected(header, {{}, search_cost(header, queues.posted.size()), copy});
  }
  if (probe_done) job_.cores.run(header.key.receiver, {probe_done});
}

Bytes PointToPoint::unexpected_bytes(const Header& header) const {
  if (header.is_put) return {};
  return header.type == Type::eager ? header.bytes : std::min(first_fragment(header), header.bytes);
}

void PointToPoint::add_unexpected(Header header, const Task& work) {
  Queues& queues = queues_[header.key.receiver];
  const MatchingSpec& spec = library_.matching;
  if (const Bytes held = unexpected_bytes(header); header.type == Type::eager || !held.zero()) {
    const bool full =
        queues.bytes + held > spec.unexpected_limit || queues.buffers + segment_count(header) > spec.unexpected_buffers;
    header.dropped = full && spec.place != MatchingSpec::Place::hybrid && !is_local(header);
    queues.bytes += header.dropped ? Bytes() : held;
    queues.buffers += header.dropped ? 0 : segment_count(header);
  }
  report(header, header.dropped ? TraceStep::Kind::dropped : TraceStep::Kind::unexpected, header.key.receiver);
  matching_.add_unexpected(header.key, unexpected_.add({header, queues.unexpected.add(!spec.entry_cost.zero())}));
  queues.peaks.unexpected_bytes = std::max(queues.peaks.unexpected_bytes, queues.bytes);
  queues.peaks.unexpected = std::max(queues.peaks.unexpected, queues.unexpected.size());
  longest_queue_ = std::max(longest_queue_, queues.unexpected.size());
  if (!header.dropped && work.takes_time()) job_.cores.run(header.key.receiver, work);
}

void PointToPoint::on_match(Header header, Slot receive, Task work) {
  header.receive = receive;
  if (header.dropped) job_.counter.count_retry();
  if (header.type == Type::request_to_send && header.dropped) {
    header.dropped = false;
    header.type = Type::retry_request;
    channel_.set_timer(header.key.receiver, header, library_.matching.retry_delay, Cause::retries);
    return;
  }
  if (header.type == Type::request_to_send) {
    if (needs_core(header)) work.cost += library_.control_overhead + registration_time(header);
    if (header.gpu == GpuPath::ipc && !header.triggered) work.cost += library_.gpu.ipc_overhead;
    schedule(header.key.receiver, work, header, &PointToPoint::answer_request_to_send);
    return;
  }
  if (header.send != no_slot) to_sender(header, Type::acknowledgement);
  if (header.dropped) {
    receives_[receive].completions_left = 1;
    header.type = Type::retry_data;
    channel_.set_timer(header.key.receiver, header, library_.matching.retry_delay, Cause::retries);
  } else {
    finish_receive(header, work);
  }
}

void PointToPoint::answer_request_to_send(const Header& header) {
  const RendezvousSpec::Kind kind = rendezvous_kind(header);
  const std::uint32_t stripes = rails(header);
  receives_[header.receive].completions_left =
      stripes * (needs_dma(header) ? 3 : 1) + (kind == RendezvousSpec::Kind::put ? 1 : 0);
  if (header.gpu == GpuPath::ipc) {
    Header copied = header;
    copied.type = Type::gpu_copy;
    transmit({.from = header.key.source, .to = header.key.receiver, .bytes = header.bytes, .device = Device::gpu},
             copied);
  } else if (kind == RendezvousSpec::Kind::get && is_local(header)) {
    // A single copy, by the receiver, as with CMA or XPMEM.
    const MemoryCopy copy = job_.nodes.resources().copy_between(header.key.source, header.key.receiver, header.bytes);
    schedule(header.key.receiver, {{}, library_.rendezvous.single_copy_overhead, copy}, header,
             &PointToPoint::count_receive_completion);
  } else {
    for (std::uint32_t rail = 0; needs_dma(header) && rail < stripes; ++rail)
      channel_.start_dma(stripe(header, rail, stripes), false,
                         continuing(header, &PointToPoint::count_receive_completion));
    to_sender(header, Type::clear_to_send);
  }
}

void PointToPoint::count_receive_completion(const Header& header) {
  ReceiveRequest& request = receives_[header.receive];
  if (header.type == Type::data) request.switches = header.switches;
  if (--request.completions_left > 0) return;
  if (header.dropped) {
    finish_receive(header, {{}, {}, buffer_copy(header, is_buffered(header) ? header.bytes : Bytes())});
    return;
  }
  Header whole = header;
  whole.switches = request.switches;
  count_arrival(whole);
  schedule(header.key.receiver, {{}, needs_core(header) ? library_.control_overhead : Time()}, header,
           &PointToPoint::finish_rendezvous);
}

void PointToPoint::finish_rendezvous(const Header& header) {
  if (rendezvous_kind(header) == RendezvousSpec::Kind::get) to_sender(header, Type::acknowledgement);
  finish_receive(header, {});
}

void PointToPoint::finish_receive(const Header& header, Task work) {
  if (has_eager_dma(header) && awaits_eager_dma(header, work)) return;
  const ReceiveRequest request = receives_.take(header.receive);
  const RankId rank = header.key.receiver;
  work.then = reporting(header, TraceStep::Kind::receive_complete, rank, request.done);
  if (!header.triggered) work.cost += costs(header).receive_overhead + job_.lock_overhead;
  if (!polling_.zero() && !header.triggered && !request.buffer.by_flag && is_local(header)) work.cost += polling_;
  work.cost += buffer_access_time(header, rank, request.buffer, false);
  caller(header).run(rank, work);
}

}  // namespace fabrisim
