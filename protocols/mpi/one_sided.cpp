#include "protocols/mpi/one_sided.hpp"

namespace fabrisim {

OneSided::OneSided(const JobContext& job)
    : job_(job), channel_(job, [this](const Envelope& envelope, std::uint32_t switches) {
        on_arrival(envelope.as<Header>(), switches);
      }) {}

void OneSided::start(const Access& access, Callback done) {
  const Call call{{access, job_.engine.now(), no_slot, false}, done};
  if (access.call == RmaCall::flush || access.call == RmaCall::flush_local) {
    flushing_[access.origin] = call;
    end_flush_if_done(access.origin);
    return;
  }
  if (moves_data(access.call)) {
    job_.counter.count_start(Protocol::one_sided);
    count_open(access, {1, 1});
  }
  const GpuPath path = path_of(access);
  const Time cost = job_.library.one_sided.overhead + job_.lock_overhead +
                    channel_.connect(access.origin, access.target) +
                    gpu_access_time(job_, path, access.origin, access.bytes, access.call != RmaCall::get);
  // Within a node the origin does the copying, whichever way the data goes.
  const bool copies = job_.share_a_node(access.origin, access.target) && path != GpuPath::ipc;
  job_.cores.run(
      access.origin,
      {Callback::to<&OneSided::issue>(this, calls_.add(call)), cost,
       copies ? job_.nodes.resources().copy_between(access.target, access.origin, access.bytes) : MemoryCopy()});
}

GpuPath OneSided::path_of(const Access& access) const {
  return gpu_path(job_, access.origin, access.target, access.bytes, {.on_gpu = access.on_gpu});
}

bool OneSided::needs_dma(const Access& access) const {
  return job_.nodes.resources().limits_dma() && access.bytes > job_.context.machine.packet.payload &&
         !job_.share_a_node(access.origin, access.target);
}

void OneSided::count_open(const Access& access, Open change) {
  for (const RankId target : {access.target, all_targets}) {
    Open& open = open_[pack(access.origin, target)];
    open = {open.remote + change.remote, open.local + change.local};
    if (open.remote == 0 && open.local == 0) open_.erase(pack(access.origin, target));
  }
}

void OneSided::end_flush_if_done(RankId origin) {
  const auto flush = flushing_.find(origin);
  if (flush == flushing_.end()) return;
  const Call call = flush->second;
  const auto open = open_.find(pack(origin, call.header.access.target));
  if (open != open_.end() && (call.header.access.call == RmaCall::flush || open->second.local > 0)) return;
  flushing_.erase(flush);
  job_.cores.run(origin, {call.done});
}

void OneSided::issue(Slot slot) {
  Header header = calls_[slot].header;
  const Access& access = header.access;
  const bool ends_on_answer =
      brings_data_back(access) || access.call == RmaCall::lock_shared || access.call == RmaCall::lock_exclusive;
  if (ends_on_answer) header.call = slot;
  // Only puts may overtake: MPI orders accumulates.
  const ChannelMessage message{
      .from = access.origin,
      .to = access.target,
      .bytes = access.call == RmaCall::get ? Bytes() : access.bytes,
      .bulk = access.call == RmaCall::put,
      .control = access.call == RmaCall::get || !moves_data(access.call),
      .device = access.call == RmaCall::get ? Device::core : device_of(path_of(access)),
      .role = access.call == RmaCall::atomic ? MessageRole::served_in_turn : MessageRole::usual};
  Callback& transferred = calls_[slot].transferred = Callback::to<&OneSided::on_buffer_free>(this, slot);
  if (needs_dma(access)) {
    const bool reads = access.call != RmaCall::get;
    const ChannelMessage data{.from = reads ? access.origin : access.target,
                              .to = reads ? access.target : access.origin,
                              .bytes = access.bytes,
                              .device = device_of(path_of(access))};
    transferred = job_.nodes.beside_dma(channel_.end_of(data, reads), reads, data.bytes, transferred);
  }
  channel_.send(message, header, ends_on_answer ? Callback() : transferred);
}

void OneSided::on_buffer_free(Slot slot) {
  const Call call = calls_.take(slot);
  const Access& access = call.header.access;
  if (moves_data(access.call)) count_open(access, {0, -1});
  job_.cores.run(access.origin, {call.done});
  end_flush_if_done(access.origin);
}

void OneSided::on_arrival(const Header& header, std::uint32_t switches) {
  const Access& access = header.access;
  if (moves_data(access.call) && header.is_answer == (access.call == RmaCall::get)) {
    const auto [from, to] =
        header.is_answer ? std::pair(access.target, access.origin) : std::pair(access.origin, access.target);
    job_.counter.count({from, to, access.bytes, Protocol::one_sided, switches, header.started},
                       pack(access.origin, access.target), job_.engine.now());
  }
  if (header.is_answer) {
    if (moves_data(access.call)) count_open(access, {-1, 0});
    header.call == no_slot ? end_flush_if_done(access.origin) : Callback(calls_[header.call].transferred)();
    return;
  }
  const Library& library = job_.library;
  const bool reduces = access.call == RmaCall::accumulate || access.call == RmaCall::atomic;
  const Callback then = Callback::to<&OneSided::serve>(this, at_target_.add(header));
  const GpuPath path = path_of(access);
  if (path != GpuPath::staged && !library.one_sided.active_messages &&
      !(reduces && library.one_sided.accumulate_in_software)) {
    job_.nodes.nic_offload().run(access.target, {then});
    return;
  }
  const Time cost = library.remote.receive_overhead +
                    (reduces ? library.collectives.reduction_time(access.bytes, false) : Time()) +
                    gpu_access_time(job_, path, access.target, access.bytes, access.call == RmaCall::get);
  const bool copies = !job_.share_a_node(access.origin, access.target) && !reduces;
  job_.cores.run(access.target, {then, cost, {copies ? access.bytes : Bytes()}});
}

void OneSided::serve(Slot slot) {
  const Header header = at_target_.take(slot);
  const Access& access = header.access;
  if (moves_data(access.call)) {
    answer(header);
    return;
  }
  const std::uint64_t key = pack(access.target, access.window);
  Lock& lock = locks_[key];
  if (access.call == RmaCall::unlock) {
    lock.holders = std::max<std::int64_t>(lock.holders - 1, 0);
  } else {
    lock.waiting.push_back(header);
  }
  grant_waiting(key);
}

void OneSided::grant_waiting(std::uint64_t key) {
  Lock& lock = locks_[key];
  auto next = lock.waiting.begin();
  for (; next != lock.waiting.end(); ++next) {
    const bool exclusive = next->access.call == RmaCall::lock_exclusive;
    if (lock.holders > 0 && (exclusive || lock.exclusive)) break;
    ++lock.holders;
    lock.exclusive = exclusive;
    answer(*next);
  }
  lock.waiting.erase(lock.waiting.begin(), next);
  if (lock.holders == 0) locks_.erase(key);
}

void OneSided::answer(Header header) {
  header.is_answer = true;
  const Access& access = header.access;
  channel_.send({.from = access.target,
                 .to = access.origin,
                 .bytes = brings_data_back(access) ? access.bytes : Bytes(),
                 .bulk = access.call == RmaCall::get,
                 .control = !brings_data_back(access),
                 .device = brings_data_back(access) ? device_of(path_of(access)) : Device::core,
                 .by_nic = !job_.library.one_sided.active_messages},
                header);
}

}  // namespace fabrisim
