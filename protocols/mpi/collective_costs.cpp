#include "protocols/mpi/collective_costs.hpp"

#include "protocols/collectives/node_map.hpp"
#include "protocols/mpi/gpu_path.hpp"

namespace fabrisim {
namespace {

constexpr Bytes cache_line(64);

/// Of one rank in a call: what it gives, what it gets, and what goes straight from the one buffer to the other.
struct OwnData {
  Bytes given;
  Bytes got;
  Bytes copied;
};

OwnData own_data_of(const CollectiveCall& call) {
  using enum Collective;
  const bool is_root = call.me == call.root;
  const Bytes own = call.block(call.me);
  const auto at_root = [&](Bytes bytes) { return is_root ? bytes : Bytes(); };
  switch (call.kind) {
    case barrier: return {};
    case bcast: return {at_root(own), own - at_root(own), {}};
    case reduce: return {own, at_root(own), own};
    case allreduce:
    case scan:
    case exscan: return {own, own, own};
    case gather:
    case gatherv: return {own, at_root(call.total()), at_root(own)};
    case scatter:
    case scatterv: return {at_root(call.total()), own, at_root(own)};
    case allgather:
    case allgatherv: return {own, call.total(), own};
    case alltoall:
    case alltoallv:
    case alltoallw: return {call.total(), call.total(), own};
    case reduce_scatter:
    case reduce_scatter_block: return {call.total(), own, call.total()};
  }
  return {};
}

/// glibc's malloc maps what is larger than 128 KiB. A reduction through shared memory has its buffers already.
bool maps_work_buffer(const Library& library, const CollectiveCall& call, Bytes bytes) {
  return is_reduction(call.kind) && bytes > kibibytes(128) &&
         library.collectives.choice_for(call).algorithm->needs != Needs::shared_nodes;
}

}  // namespace

// All ranks must decide alike, so calls whose sizes differ among them are never staged.
bool CollectiveCosts::is_staged(const CollectiveCall& call) const {
  if (!call.buffer.on_gpu || call.split != 0 || has_sizes_by_pair(call.kind) ||
      (has_sizes_by_rank(call.kind) && is_rooted(call.kind)))
    return false;
  const Bytes whole = call.kind >= Collective::gather ? call.total() : call.bytes;
  return !whole.zero() && whole <= (is_reduction(call.kind) ? overheads_.staged_reductions : overheads_.staged_calls);
}

Time CollectiveCosts::staging_time(Bytes bytes, bool reads) const {
  if (bytes.zero()) return {};
  const NodeResources& node = job_.nodes.resources();
  return bytes <= job_.library.gpu.mapped_limit ? node.mapped_time(bytes, reads) : node.staging_time(bytes);
}

// The NIC then reads the one buffer and writes the other.
bool CollectiveCosts::goes_straight_to_switches(const CollectiveCall& call) const {
  return call.may_offload && call.nodes->nodes() == call.size &&
         job_.library.collectives.choice_for(call).algorithm->needs == Needs::switches;
}

Task CollectiveCosts::at_start(const CollectiveCall& call, bool staged) const {
  Task task{{}, overheads_.call};
  if (const auto& packing = job_.library.pack_bandwidth; packing && !call.buffer.contiguous)
    task.cost += call.block(call.me) / *packing;
  if (call.split != 0 || (!staged && !overheads_.copies_own_data && !overheads_.work_buffer && !overheads_.fresh_pages))
    return task;
  const OwnData data = own_data_of(call);
  if (staged) task.cost += overheads_.staging_overhead + staging_time(data.given, true);
  if (staged && overheads_.staging_buffer) task.cost += (data.given + data.got) / *overheads_.staging_buffer;
  if (goes_straight_to_switches(call)) return task;
  const Bytes copied = overheads_.copies_own_data ? data.copied : Bytes();
  if (!call.buffer.on_gpu) {
    if (overheads_.work_buffer && is_reduction(call.kind)) task.cost += data.given / *overheads_.work_buffer;
    if (overheads_.fresh_pages && maps_work_buffer(job_.library, call, data.given))
      task.cost += data.given * call.nodes->most_on_a_node / *overheads_.fresh_pages;
    task.copy = job_.nodes.resources().copy_within(copied, data.given + data.got);
  } else if (!copied.zero()) {
    task.cost += job_.nodes.gpu_streams().copy_time(copied);
  }
  return task;
}

Time CollectiveCosts::at_end(const CollectiveCall& call, bool staged) const {
  return staged ? staging_time(own_data_of(call).got, false) : Time();
}

Time CollectiveCosts::of_posting(const CollectiveCall& call, const Step& step, RankId rank, RankId peer) const {
  const Time time = overheads_.message * ((step.send.happens() ? 1 : 0) + (step.receive.happens() ? 1 : 0));
  const Bytes bytes = step.send.slice.bytes;
  const bool registers = overheads_.registration && step.send.happens() && !call.buffer.on_gpu &&
                         !job_.share_a_node(rank, peer) &&
                         job_.library.remote.limits.protocol_for(bytes) == Protocol::rendezvous;
  return registers ? time + bytes / *overheads_.registration : time;
}

// Other collectives send what has not changed since the last call, of which the reader's cache has a copy.
Time CollectiveCosts::of_reading(const CollectiveCall& call, const Step& step, RankId rank, RankId peer) const {
  const bool is_fresh = overheads_.fresh_data && is_reduction(call.kind) && !call.buffer.on_gpu &&
                        !step.notifies_only && job_.share_a_node(rank, peer);
  return is_fresh ? step.receive.slice.bytes / *overheads_.fresh_data : Time();
}

Time CollectiveCosts::of_packing(const Step& step) const {
  const Library& library = job_.library;
  return overheads_.pack_setup + library.pack_block * step.blocks +
         (library.pack_bandwidth ? step.send.slice.bytes / *library.pack_bandwidth : Time());
}

// Data that passes through the host is reduced there.
Task CollectiveCosts::of_reduction(const CollectiveCall& call, const Step& step, RankId rank, RankId peer) const {
  const Bytes bytes = step.receive.slice.bytes;
  if (device_of(gpu_path(job_, peer, rank, bytes, {.on_gpu = call.buffer.on_gpu})) == Device::gpu)
    return {{}, overheads_.gpu_reduction + job_.nodes.gpu_streams().reduction_time(bytes)};
  const Bytes vector = call.kind >= Collective::reduce_scatter ? call.total() : call.bytes;
  return {{},
          job_.library.collectives.reduction_time(bytes, call.user_operator) +
              (step.by_flags && bytes > cache_line ? overheads_.shared_read : Time()),
          {job_.nodes.resources().misses(bytes, vector * 2)}};
}

}  // namespace fabrisim
