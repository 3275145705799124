#include "models/node/nodes.hpp"

#include "models/node/storage.hpp"

namespace fabrisim {

Nodes::Nodes(Context& context, Transport& transport, const Placement& placement, Options options)
    : context_(context),
      transport_(transport),
      placement_(placement),
      main_job_(options.main_job),
      storage_(options.storage),
      resources_(context, placement),
      cores_(context, placement, resources_, observers(), options.asynchronous_progress, options.seed),
      gpu_streams_(context.machine.gpu, cores_) {}

Nodes::ClientState::ClientState(Nodes& its_nodes, Transport::Receiver its_receiver,
                                Transport::Prefetcher its_prefetcher)
    : nodes(its_nodes),
      receiver(std::move(its_receiver)),
      prefetcher(std::move(its_prefetcher)),
      in_transport(nodes.transport_.add_client(
          [this](const Envelope& envelope, std::uint32_t switches) {
            --nodes.in_flight_;
            receiver(envelope, switches);
          },
          prefetcher)),
      local_arrival(nodes.context_.engine.add_handler<&ClientState::on_local_arrival>(this)),
      sequence(nodes.cores_.by_rank<std::uint32_t>()) {
  if (prefetcher) nodes.context_.engine.add_prefetcher<&ClientState::prefetch_local_arrivals>(local_arrival, this);
}

Nodes::Client Nodes::add_client(Transport::Receiver receiver, Transport::Prefetcher prefetcher) {
  clients_.push_back(std::make_unique<ClientState>(*this, std::move(receiver), std::move(prefetcher)));
  return static_cast<Client>(clients_.size() - 1);
}

std::uint64_t Nodes::stream_of(Client client, RankId from, RankId to) const {
  return pack(from, to) | std::uint64_t{clients_[static_cast<std::size_t>(client)]->in_transport} << 56U;
}

void Nodes::prefetch_send(Client client, RankId from, RankId to) const {
  if (placement_[from].node != placement_[to].node)
    transport_.prefetch_send(placement_[from].nic, placement_[to].nic, stream_of(client, from, to));
}

void Nodes::send(Client client, const Transfer& transfer, const Envelope& envelope, Callback departed) {
  const Endpoint& from = transfer.from;
  const Endpoint& to = transfer.to;
  if (from.node == to.node) {
    NodeResources::Arrival arrival = resources_.start_transfer(from, to, transfer.bytes);
    if (transfer.control) arrival.cause = Cause::handshakes;
    observers().notify<&Observer::on_local_transfer>(from.device);
    deliver_at(client, to.rank, envelope, arrival);
    departed();
    return;
  }
  ++in_flight_;
  transport_.send({.from = from.nic,
                   .to = to.nic,
                   .bytes = transfer.bytes,
                   .stream = stream_of(client, from.rank, to.rank),
                   .ordered = transfer.ordered,
                   .adaptive = transfer.adaptive,
                   .pace = transfer.pace,
                   .envelope = envelope,
                   .client = state_of(client).in_transport,
                   .cross_traffic = !main_job_,
                   .control = transfer.control,
                   .by_nic = transfer.by_nic,
                   .role = transfer.role},
                  departed);
}

void Nodes::start_dma(const Endpoint& at, bool reads, Bytes bytes, Callback done) {
  ++in_flight_;
  resources_.start_dma(
      at, reads, bytes,
      Callback::to<&Nodes::after_dma, &Nodes::prefetch_dma>(this, dmas_.emplace(done, context_.path())));
}

void Nodes::after_dma(Slot slot) {
  --in_flight_;
  Dma dma = dmas_.take(slot);
  dma.path.extend_to(context_.engine.now(), Cause::nic);
  const Context::PathScope because(context_, dma.path);
  dma.done();
}

Callback Nodes::beside_dma(const Endpoint& at, bool reads, Bytes bytes, Callback done) {
  const Callback either = Callback::to<&Nodes::after_either>(this, both_.emplace(done));
  start_dma(at, reads, bytes, either);
  return either;
}

void Nodes::after_either(Slot slot) {
  if (std::exchange(both_[slot].is_half_done, true)) both_.take(slot).done();
}

void Nodes::write(RankId rank, std::uint32_t stripe, Bytes bytes, bool on_gpu, Callback done) {
  const Callback start = Callback::to<&Nodes::start_write>(this, writes_.emplace(rank, stripe, bytes, done));
  if (on_gpu) {
    cores_.run(rank, {start, resources_.staging_time(bytes)});
  } else {
    start();
  }
}

void Nodes::start_write(Slot slot) {
  ++in_flight_;
  const Write& write = writes_[slot];
  const Endpoint from = endpoint(write.rank);
  Callback after = Callback::to<&Nodes::after_write>(this, slot);
  if (resources_.limits_dma()) after = beside_dma(from, true, write.bytes, after);
  storage_->write(from.nic, write.stripe, write.bytes, !main_job_, after);
}

void Nodes::after_write(Slot slot) {
  --in_flight_;
  const Write write = writes_.take(slot);
  cores_.run(write.rank, {write.done});
}

void Nodes::deliver_after(Client client, RankId rank, const Envelope& envelope, Time delay, Cause cause) {
  deliver_at(client, rank, envelope, {context_.engine.now() + delay, cause});
}

void Nodes::deliver_at(Client client, RankId rank, const Envelope& envelope, NodeResources::Arrival arrival) {
  ++in_flight_;
  ClientState& state = state_of(client);
  const Slot slot = local_.emplace(envelope, context_.path());
  local_[slot].path.extend_to(arrival.time, arrival.cause);
  context_.engine.post(arrival.time, cores_.unit_of(rank), Tie(state.local_arrival, rank, state.sequence[rank]++))
      .payload.put(slot);
}

void Nodes::ClientState::prefetch_local_arrivals(Events batch) const {
  for (const Event* const event : batch) prefetch(nodes.local_[event->payload.as<Slot>()]);
  for (const Event* const event : batch) prefetcher(nodes.local_[event->payload.as<Slot>()].envelope, {});
}

void Nodes::ClientState::on_local_arrival(const Event& event) {
  --nodes.in_flight_;
  const auto slot = event.payload.as<Slot>();
  const LocalTransfer& transfer = nodes.local_[slot];
  const Context::PathScope because(nodes.context_, transfer.path);
  receiver(transfer.envelope, 0);
  nodes.local_.remove(slot);
}

Offload::Group Nodes::switch_tree(std::span<const RankId> ranks) {
  std::vector<NicId> nics;
  nics.reserve(ranks.size());
  for (const RankId rank : ranks) nics.push_back(placement_[rank].nic);
  return switches_.value().group_of(nics);
}

Callback Nodes::beside_dma(const Offload::Group& tree, Endpoint at, bool reads, Bytes bytes, Callback done) {
  if (!resources_.limits_dma() || bytes <= context_.machine.packet.payload) return done;
  const RailShares shares(bytes, context_.machine.packet, tree.trees);
  for (std::uint32_t rail = 0; rail < shares.rails; ++rail) {
    at.nic = switches_.value().nic_of(tree, at.node, rail);
    done = beside_dma(at, reads, shares.of(rail), done);
  }
  return done;
}

void Nodes::send_to_switches(const Offload::Group& tree, std::uint64_t round, RankId rank, Bytes bytes, Callback done) {
  switches_.value().join(tree, round, placement_[rank].node, bytes, done);
}

}  // namespace fabrisim
