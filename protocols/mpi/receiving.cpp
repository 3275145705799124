#include "protocols/mpi/messenger.hpp"

namespace fabrisim {

void Messenger::receive(const MatchKey& key, Callback done, Buffer buffer) {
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
  if (const Bytes held = early_data(header); !header.dropped && (header.kind == Kind::eager || !held.zero())) {
    queues.bytes -= held;
    queues.buffers -= segments(header);
    if (spec.copies_unexpected && !header.triggered) work = buffering(header, {}, work.cost, held);
  }
  accept(header, slot, work);
}

void Messenger::probe(const MatchKey& key, Callback done) {
  if (matching_.peek_message(key) == no_slot) {
    matching_.post(key, receives_.add({key, done, {}, true}));
  } else {
    job_.cores.run(key.receiver, {done});
  }
}

Time Messenger::search_cost(const Header& header, std::uint32_t entries) const {
  const Queues& queues = queues_[header.key.receiver];
  const MatchingSpec& spec = library_.matching;
  const bool overflowed = queues.bytes > spec.unexpected_limit || queues.buffers > spec.unexpected_buffers;
  if (spec.place == MatchingSpec::Place::hybrid && overflowed)
    return library_.control_overhead + spec.entry_cost * entries;
  return needs_core(header) ? spec.entry_cost * entries : Time();
}

void Messenger::match(const Header& header) {
  Queues& queues = queues_[header.key.receiver];
  Slot receive = matching_.take_receive(header.key);
  Callback probe_done;
  if (receive != no_slot && receives_[receive].probe) {
    probe_done = receives_.take(receive).done;
    receive = matching_.take_receive(header.key);
  }
  // Earlier segments were copied as they came.
  const bool copies = header.kind == Kind::eager && is_buffered(header);
  const Bytes copy = copies ? header.bytes - segment(header) * (segments(header) - 1) : Bytes();
  if (receive != no_slot) {
    accept(header, receive,
           buffering(header, {}, search_cost(header, queues.posted.remove(receives_[receive].ticket)), copy));
  } else {
    hold(header, buffering(header, {}, search_cost(header, queues.posted.size()), copy));
  }
  if (probe_done) job_.cores.run(header.key.receiver, {probe_done});
}

Bytes Messenger::early_data(const Header& header) const {
  return header.kind == Kind::eager ? header.bytes : std::min(first_part(header), header.bytes);
}

void Messenger::hold(Header header, const Task& work) {
  Queues& queues = queues_[header.key.receiver];
  const MatchingSpec& spec = library_.matching;
  if (const Bytes held = early_data(header); header.kind == Kind::eager || !held.zero()) {
    const bool full =
        queues.bytes + held > spec.unexpected_limit || queues.buffers + segments(header) > spec.unexpected_buffers;
    header.dropped = full && spec.place != MatchingSpec::Place::hybrid && !is_local(header);
    queues.bytes += header.dropped ? Bytes() : held;
    queues.buffers += header.dropped ? 0 : segments(header);
  }
  matching_.hold(header.key, unexpected_.add({header, queues.unexpected.add(!spec.entry_cost.zero())}));
  queues.peaks.unexpected_bytes = std::max(queues.peaks.unexpected_bytes, queues.bytes);
  queues.peaks.unexpected = std::max(queues.peaks.unexpected, queues.unexpected.size());
  if (!header.dropped && (!work.cost.zero() || !work.copy.zero())) job_.cores.run(header.key.receiver, work);
}

void Messenger::accept(Header header, Slot receive, Task work) {
  header.receive = receive;
  if (header.dropped) job_.counter.count_retry();
  if (header.kind == Kind::request && std::exchange(header.dropped, false)) {
    header.kind = Kind::request_again;
    channel_.remind(header.key.receiver, header, library_.matching.retry_delay, Cause::retries);
    return;
  }
  if (header.kind == Kind::request) {
    if (needs_core(header)) work.cost += library_.control_overhead + registration(header);
    after(header.key.receiver, work, header, &Messenger::answer_request);
    return;
  }
  if (header.send != no_slot) to_sender(header, Kind::acknowledgement);
  if (header.dropped) {
    receives_[receive].parts_left = 1;
    header.kind = Kind::retry;
    channel_.remind(header.key.receiver, header, library_.matching.retry_delay, Cause::retries);
  } else {
    finish_receive(header, work);
  }
}

void Messenger::answer_request(const Header& header) {
  const RendezvousSpec::Kind kind = rendezvous_kind(header);
  receives_[header.receive].parts_left = rails(header) + (kind == RendezvousSpec::Kind::put ? 1 : 0);
  if (header.gpu == GpuPath::ipc) {
    Header copied = header;
    copied.kind = Kind::copied;
    channel_.remind(header.key.receiver, copied, gpu_.start_copy(header.key.source, header.key.receiver, header.bytes),
                    Cause::copies);
  } else if (kind == RendezvousSpec::Kind::get && is_local(header)) {
    after(header.key.receiver, {{}, {}, header.bytes}, header, &Messenger::on_part);  // a single copy, by the receiver
  } else {
    to_sender(header, Kind::reply);
  }
}

void Messenger::on_part(const Header& header) {
  Receiving& receiving = receives_[header.receive];
  if (header.kind == Kind::data) receiving.switches = header.switches;
  if (--receiving.parts_left > 0) return;
  if (header.dropped) {
    finish_receive(header, buffering(header, {}, {}, is_buffered(header) ? header.bytes : Bytes()));
    return;
  }
  Header whole = header;
  whole.switches = receiving.switches;
  count_arrival(whole);
  after(header.key.receiver, {{}, needs_core(header) ? library_.control_overhead : Time()}, header,
        &Messenger::finish_rendezvous);
}

void Messenger::finish_rendezvous(const Header& header) {
  if (rendezvous_kind(header) == RendezvousSpec::Kind::get) to_sender(header, Kind::acknowledgement);
  finish_receive(header, {});
}

void Messenger::finish_receive(const Header& header, Task work) {
  const Receiving receiving = receives_.take(header.receive);
  const RankId rank = header.key.receiver;
  work.then = receiving.done;
  work.cost += header.triggered ? job_.machine.gpu.trigger : costs(header).receive_overhead + job_.lock;
  work.cost += packing(receiving.buffer, header.bytes) + gpu_.end_cost(header.gpu, rank, header.bytes);
  job_.cores.run(rank, work);
}

}  // namespace fabrisim
