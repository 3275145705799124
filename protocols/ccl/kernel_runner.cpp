#include "protocols/ccl/kernel_runner.hpp"

#include <cmath>

#include "protocols/message_trace.hpp"

namespace fabrisim {
namespace {

Bandwidth within_host_links(const Machine& machine, Bandwidth rate) {
  rate = std::min(rate, machine.nic.host_bandwidth.value_or(rate));
  return machine.gpu.is_behind_host ? std::min(rate, machine.node.io_bandwidth.value_or(rate)) : rate;
}

Protocol counted_as(CclProtocol protocol) {
  return static_cast<Protocol>(static_cast<int>(Protocol::ll) + static_cast<int>(protocol));
}

}  // namespace

KernelRunner::KernelRunner(Context& context, Nodes& nodes, const CclProfile& profile, MessageCounter& counter)
    : context_(context),
      nodes_(nodes),
      profile_(profile),
      counter_(counter),
      event_(context.engine.add_handler<&KernelRunner::on_event>(this)),
      record_(context.engine.add_record_handler<Posted>([this](Posted posted) {
        const Notice::Body& body = posted.notice.body;
        Event& event =
            context_.engine.post(posted.time, nodes_.cores().unit_of(body.to), Tie(event_, body.from, posted.sequence));
        event.payload.put(notices_.add(std::move(posted.notice)));
      })),
      client_(nodes.add_client(
          [this](const Envelope& envelope, std::uint32_t switches) { on_flow(envelope.as<FlowHeader>(), switches); })),
      notices_sent_(nodes.cores().by_rank<std::uint32_t>()) {}

void KernelRunner::post(Notice notice, Time time) {
  ++in_flight_;
  const RankId from = notice.body.from;
  const std::uint32_t sequence = notices_sent_[from]++;
  const UnitId unit = nodes_.cores().unit_of(notice.body.to);
  if (context_.engine.owns(unit)) {
    const Slot slot = notices_.add(std::move(notice));
    context_.engine.post(time, unit, Tie(event_, from, sequence)).payload.put(slot);
  } else {
    context_.engine.send_record(unit, record_, Posted{std::move(notice), time, sequence}, time);
  }
}

void KernelRunner::report(Notice notice) {
  if (nodes_.placement()[notice.body.from].node == nodes_.placement()[notice.body.to].node) {
    handle(notice);
  } else {
    post(std::move(notice), context_.engine.now() + context_.engine.lookahead());
  }
}

void KernelRunner::on_event(const Event& event) {
  --in_flight_;
  const Notice notice = notices_.take(event.payload.as<Slot>());
  const Context::PathScope because(context_, notice.path);
  handle(notice);
}

void KernelRunner::handle(const Notice& notice) {
  const Notice::Body& body = notice.body;
  switch (body.kind) {
    case Notice::Kind::launched: on_launched(notice); break;
    case Notice::Kind::start: report({start(body.kernel, body.round, context_.engine.now()), {}}); break;
    case Notice::Kind::started:
    case Notice::Kind::arrived: on_progress(notice); break;
    case Notice::Kind::end: end(body.kernel); break;
    case Notice::Kind::end_all:
      for (const Round::Member member : rounds_[body.round].members) end(member.kernel);
      rounds_.remove(body.round);
      break;
    case Notice::Kind::buffered:
      nodes_.cores().run(body.to, {std::exchange(running_[body.kernel].launch.call.done, {})});
      break;
  }
}

void KernelRunner::launch(Launch launch) {
  const std::uint32_t number = launches_[hash_of(launch.queue, launch.rank)]++;
  const Slot slot = running_.emplace(std::move(launch), number);
  const Launch& own = running_[slot].launch;
  if (own.is_buffered) {
    Path path = context_.path();
    path.add(Cause::software, profile_.kernel_overhead);
    const Time time = path.end();
    post({{.kind = Notice::Kind::buffered, .from = own.rank, .to = own.rank, .kernel = slot}, std::move(path)}, time);
  }
  const auto flows =
      std::ranges::count_if(own.kernel->flows, &CclFlow::crosses_network) + std::ssize(own.kernel->to_switches);
  report({{.kind = Notice::Kind::launched,
           .from = own.rank,
           .to = own.leader,
           .kernel = slot,
           .number = number,
           .members = own.members,
           .flows = static_cast<std::uint32_t>(flows),
           .queue = own.queue,
           .signature = own.signature},
          context_.path()});
}

void KernelRunner::on_launched(const Notice& notice) {
  const Notice::Body& body = notice.body;
  const auto [entry, is_new] = open_rounds_.try_emplace(hash_of(body.queue, body.number));
  if (is_new) entry.value() = rounds_.emplace(body);
  Round& round = rounds_[entry->second];
  if (is_new) round.members.reserve(body.members);
  if (body.signature != round.first.signature)
    disagreements_.push_back({{body.from, round.first.from, collective_context(0)}, {}, true, false, {}});
  round.members.push_back({body.from, body.kernel});
  round.awaited += 1 + body.flows;
  round.is_on_one_node = round.is_on_one_node && nodes_.placement()[body.from].node == nodes_.placement()[body.to].node;
  if (body.from == body.to) round.pipeline = running_[body.kernel].launch.kernel->pipeline;
  if (is_new || notice.path.end() > round.start.end()) round.start = notice.path;
  if (round.members.size() == body.members) start_next(body.queue);
}

void KernelRunner::start_next(std::uint64_t queue_id) {
  Queue& queue = queues_[queue_id];
  while (!queue.is_running) {
    const auto entry = open_rounds_.find(hash_of(queue_id, queue.next));
    if (entry == open_rounds_.end()) return;
    const Slot slot = entry->second;
    Round& round = rounds_[slot];
    if (round.members.size() < round.first.members) return;
    open_rounds_.erase(entry);
    ++queue.next;
    queue.is_running = true;
    if (queue.end.end() > round.start.end()) round.start = queue.end;
    const Time soonest = context_.engine.now() + (round.is_on_one_node ? Time() : context_.engine.lookahead());
    const Time time = std::max(round.start.end() + profile_.kernel_overhead, soonest);
    round.start.extend_to(time, Cause::software);
    for (const auto [rank, kernel] : round.members) {
      if (round.is_on_one_node) {
        // No flow has to wait for its time, so the whole call takes one event.
        take_share(round, start(kernel, slot, time));
      } else {
        post({{.kind = Notice::Kind::start, .from = round.first.to, .to = rank, .kernel = kernel, .round = slot},
              round.start},
             time);
      }
    }
    if (round.is_on_one_node) finish(slot);
  }
}

Time KernelRunner::occupy(std::uint64_t resource, Time earliest, Time duration) {
  if (duration.zero()) return {};
  Time& free_at = free_at_[resource];
  free_at = std::max(free_at, earliest) + duration;
  return free_at - earliest;
}

KernelRunner::Notice::Body KernelRunner::start(Slot slot, Slot round, Time time) {
  Running& running = running_[slot];
  running.round = round;
  running.started = time;
  const Launch& launch = running.launch;
  const CclKernel& kernel = *launch.kernel;
  const RankSlot& place = nodes_.placement()[launch.rank];
  Notice::Body share{
      .kind = Notice::Kind::started,
      .from = launch.rank,
      .to = launch.leader,
      .round = round,
      .fill = kernel.fill,
      .latency = kernel.latency,
      .gpu_stream = std::max(kernel.channel_time, occupy(pack(1U + place.gpu, place.node), time, kernel.link_time)),
      .proxy = kernel.proxy_time};
  const auto occupy_nic = [&](NicId nic, Bytes bytes) {
    const Machine& machine = context_.machine;
    const Bandwidth link = machine.link_at(context_.wiring.port_of_nic(nic)).bandwidth;
    const Time duration =
        with_flags(kernel.protocol, bytes) / within_host_links(machine, {link.bytes_per_s * kernel.nic_efficiency});
    share.nic_stream = std::max(share.nic_stream, occupy(pack(0, nic), time, duration));
  };
  for (const CclFlow& flow : kernel.flows) {
    counter_.count_start(counted_as(kernel.protocol));
    if (!flow.crosses_network()) continue;
    send(running, flow);
    occupy_nic(flow.from_nic, flow.bytes);
  }
  for (const auto& [rail, nic, bytes] : kernel.to_switches) {
    nodes_.send_to_switches(launch.switches[rail], hash_of(launch.queue, running.number, rail), launch.rank, bytes,
                            Callback::to<&KernelRunner::after_switches>(this, slot));
    occupy_nic(nic, bytes);
  }
  return share;
}

void KernelRunner::send(const Running& running, const CclFlow& flow) {
  const Launch& launch = running.launch;
  const CclProtocol protocol = launch.kernel->protocol;
  const Bytes bytes = with_flags(protocol, flow.bytes);
  // Every slice waits in queues as long as a whole packet does.
  const auto least_share = static_cast<float>(context_.machine.packet.payload.real() / std::max(bytes.real(), 1.0));
  const float slice_share = flow.slice_share > 0 ? std::min(std::max(flow.slice_share, least_share), 1.0F) : 0;
  FlowHeader header{flow.bytes,    running.started, launch.rank, flow.to, launch.leader,
                    running.round, slice_share,     flow.stage,  protocol};
  header.is_followed = nodes_.observers().follow(
      launch.rank, flow.to, {flow.bytes, counted_as(protocol), is_collective_context(launch.call.key.context_id)});
  if (header.is_followed) {
    nodes_.observers().notify<&Observer::on_library_step>(LibraryStep{
        TraceStep::Kind::transfer_start, launch.rank, {TransferRole::data, launch.rank, flow.to, flow.bytes}});
  }
  Transfer transfer{.from = nodes_.endpoint(launch.rank, Device::gpu),
                    .to = nodes_.endpoint(flow.to, Device::gpu),
                    .bytes = bytes,
                    .ordered = false,
                    .adaptive = launch.kernel->is_adaptive,
                    .pace = flow.pace};
  transfer.from.nic = flow.from_nic;
  transfer.to.nic = flow.to_nic;
  Envelope envelope;
  envelope.put(header);
  nodes_.send(client_, transfer, envelope);
}

void KernelRunner::on_flow(const FlowHeader& header, std::uint32_t switches) {
  if (header.is_followed) {
    nodes_.observers().notify<&Observer::on_library_step>(
        LibraryStep{TraceStep::Kind::transfer_end, header.to, {TransferRole::data, header.from, header.to, {}}});
    nodes_.observers().notify<&Observer::on_library_step>(LibraryStep{TraceStep::Kind::receive_complete, header.to});
  }
  counter_.count({header.from, header.to, header.bytes, counted_as(header.protocol), switches, header.started},
                 pack(header.from, header.to), context_.engine.now());
  report({{.kind = Notice::Kind::arrived,
           .stage = header.stage,
           .from = header.to,
           .to = header.leader,
           .round = header.round,
           .slice_share = header.slice_share},
          context_.path()});
}

void KernelRunner::after_switches(Slot slot) {
  const Running& running = running_[slot];
  report({{.kind = Notice::Kind::arrived,
           .from = running.launch.rank,
           .to = running.launch.leader,
           .round = running.round},
          context_.path()});
}

void KernelRunner::take_share(Round& round, const Notice::Body& share) {
  Notice::Body& most = round.most;
  most.fill = std::max(most.fill, share.fill);
  most.latency = std::max(most.latency, share.latency);
  most.gpu_stream = std::max(most.gpu_stream, share.gpu_stream);
  most.proxy = std::max(most.proxy, share.proxy);
  most.nic_stream = std::max(most.nic_stream, share.nic_stream);
}

void KernelRunner::on_progress(const Notice& notice) {
  const Notice::Body& body = notice.body;
  Round& round = rounds_[body.round];
  if (body.kind == Notice::Kind::started) {
    take_share(round, body);
  } else {
    const Time flight = notice.path.end() - round.start.end();
    const Time distance =
        std::clamp(notice.path.spent(Cause::distance) - round.start.spent(Cause::distance), Time(), flight);
    round.stages.resize(std::max<std::size_t>(round.stages.size(), body.stage + 1U));
    Round::Stage& stage = round.stages[body.stage];
    stage.hops += distance + Time(std::llround((flight - distance).real() * body.slice_share));
    stage.distance += distance;
    ++stage.flows;
    round.network_stream = std::max(round.network_stream, flight - distance);
    if (notice.path.end() > round.last.end()) round.last = notice.path;
  }
  if (--round.awaited > 0) return;
  const std::uint64_t queue = round.first.queue;
  finish(body.round);
  start_next(queue);
}

Path KernelRunner::path_to_end(const Round& round) const {
  const Notice::Body& most = round.most;
  Time fill = most.fill;
  Time distance;
  for (const Round::Stage& stage : round.stages) {
    if (stage.flows == 0) continue;
    fill += stage.hops / stage.flows * round.pipeline.crossings;
    distance += stage.distance / stage.flows * round.pipeline.crossings;
  }
  const Time stream = std::max({most.gpu_stream, most.nic_stream, round.network_stream});
  // A proxy serves its peers in batches, so its work and the data's overlap only in part.
  const Time proxy = from_seconds(std::hypot(to_seconds(stream), to_seconds(most.proxy))) - stream;
  const Time soonest = context_.engine.now() + (round.is_on_one_node ? Time() : context_.engine.lookahead());
  const Time end = within_limit(std::max(round.start.end() + round.pipeline.time_of(fill, stream) + proxy, soonest));

  // What follows the last arrival is owed to the latencies first, and then to whatever limits the stream.
  Path path = round.stages.empty() ? round.start : round.last;
  const auto owe = [&](Cause cause, Time time) { path.add(cause, std::clamp(time, Time(), end - path.end())); };
  const bool fill_decides = round.pipeline.steps == 0 || fill * round.pipeline.laps >= stream;
  const std::int64_t laps = fill_decides ? round.pipeline.laps : 0;
  owe(Cause::software, most.latency * laps + proxy);
  owe(Cause::distance, distance * laps - (path.spent(Cause::distance) - round.start.spent(Cause::distance)));
  path.extend_to(end, stream == most.nic_stream && !stream.zero() ? Cause::wire : Cause::copies);
  return path;
}

void KernelRunner::finish(Slot slot) {
  const Round& round = rounds_[slot];
  Queue& queue = queues_.at(round.first.queue);
  queue.is_running = false;
  queue.end = path_to_end(round);
  const RankId leader = round.first.to;
  if (round.is_on_one_node) {
    post({{.kind = Notice::Kind::end_all, .from = leader, .to = leader, .round = slot}, queue.end}, queue.end.end());
    return;
  }
  for (const auto [rank, kernel] : round.members)
    post({{.kind = Notice::Kind::end, .from = leader, .to = rank, .kernel = kernel}, queue.end}, queue.end.end());
  rounds_.remove(slot);
}

void KernelRunner::end(Slot slot) {
  const Running running = running_.take(slot);
  const Launch& launch = running.launch;
  for (const CclFlow& flow : launch.kernel->flows) {
    if (flow.crosses_network()) continue;
    counter_.count({launch.rank, flow.to, flow.bytes, counted_as(launch.kernel->protocol), 0, running.started},
                   pack(launch.rank, flow.to), context_.engine.now());
  }
  if (launch.call.done) nodes_.cores().run(launch.rank, {launch.call.done});
}

std::vector<const KernelRunner::Launch*> KernelRunner::running() const {
  std::vector<const Launch*> all;
  for (const Slot slot : running_.slots()) all.push_back(&running_[slot].launch);
  return all;
}

}  // namespace fabrisim
