#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/node/cores.hpp"
#include "models/node/endpoint.hpp"
#include "models/node/gpu_streams.hpp"
#include "models/node/nic_offload.hpp"
#include "models/node/node_resources.hpp"
#include "models/transport/offload.hpp"
#include "models/transport/transport.hpp"

namespace fabrisim {

class Storage;

/// Bytes on their way from one endpoint to another, of the same node or not.
struct Transfer {
  Endpoint from;
  Endpoint to;
  Bytes bytes;
  /// Between nodes, a client's ordered transfers from one rank to another arrive in the order of sending.
  bool ordered = true;
  /// Whether the network may route it adaptively, if it can.
  bool adaptive = true;
  /// It carries no data of the program's, so the critical path counts its time as a handshake.
  bool control = false;
  /// A NIC starts it by itself.
  bool by_nic = false;
  MessageRole role = MessageRole::usual;
  std::uint8_t pace = 0;
};

/// The nodes of one job, and all that a communication library sees of the hardware. It takes transfers and tasks.
///
/// A transfer within a node takes the node's own resources (NodeResources), and one between nodes goes to the network
/// (Transport). A task goes to one of the executors: cores, GPU streams or NICs. Each states its own limits.
class Nodes : public Pinned {
 public:
  struct Options {
    /// Whether tasks interrupt the program's computing; see Cores.
    bool asynchronous_progress = true;
    /// False for a job that only shares the machine with the one under study.
    bool main_job = true;
    /// Of the cores' noise.
    std::uint64_t seed = 1;
    /// Null unless some job writes.
    Storage* storage = nullptr;
  };
  /// Names a protocol that sends and receives transfers.
  enum class Client : std::uint8_t {};

  Nodes(Context& context, Transport& transport, const Placement& placement, Options options);

  [[nodiscard]] const Placement& placement() const { return placement_; }
  /// Whom to tell of the job's ranks: the run's observers for the main job, and nobody for another.
  [[nodiscard]] const Observers& observers() const { return main_job_ ? context_.observers : nobody_; }

  // Executors.

  [[nodiscard]] Cores& cores() { return cores_; }
  [[nodiscard]] const Cores& cores() const { return cores_; }
  [[nodiscard]] GpuStreams& gpu_streams() { return gpu_streams_; }
  [[nodiscard]] NicOffload& nic_offload() { return nic_offload_; }
  /// For the copies and costs of a library's tasks.
  [[nodiscard]] const NodeResources& resources() const { return resources_; }

  // Transfers. Add all clients before the run. What arrives at one instant is delivered in the order of their adding.

  /// `receiver` is called with the envelope of each of the client's transfers, when its last byte has arrived.
  Client add_client(Transport::Receiver receiver, Transport::Prefetcher prefetcher = {});
  [[nodiscard]] Endpoint endpoint(RankId rank, Device device = Device::core) const {
    return {placement_[rank].node, rank, device, placement_[rank].nic};
  }
  /// Call it from an event of the sending node. `departed` is called once the transfer has left that node, or at once
  /// if it stays there.
  void send(Client client, const Transfer& transfer, const Envelope& envelope, Callback departed = {});
  /// Starts to load what an ordered transfer between these ranks will read.
  void prefetch_send(Client client, RankId from, RankId to) const;
  /// Has a NIC read so much from the endpoint's memory, or write it there, beside the network's transfer of it. `done`
  /// is called from a later event. Only if the node's resources `limits_dma`.
  void start_dma(const Endpoint& at, bool reads, Bytes bytes, Callback done);
  /// Starts such a DMA, and returns what to give the transfer in place of `done`, which is called after both.
  [[nodiscard]] Callback beside_dma(const Endpoint& at, bool reads, Bytes bytes, Callback done);
  /// A protocol's timer: hands the envelope back to the client on the rank's own node. It counts as in flight.
  void deliver_after(Client client, RankId rank, const Envelope& envelope, Time delay, Cause cause);

  /// Writes one stripe of a file, which the core first copies off a GPU. `done` is called as a task of that core.
  void write(RankId rank, std::uint32_t stripe, Bytes bytes, bool on_gpu, Callback done);

  // Reductions and multicasts in the switches.

  /// Like `add_client`, for the three functions below.
  void add_switch_client() { switches_.emplace(context_, transport_, !main_job_); }
  /// The tree that joins these ranks, which are one for each node.
  Offload::Group switch_tree(std::span<const RankId> ranks);
  /// `done` is called once all the tree's ranks have joined `round`, a number that they alone share.
  void send_to_switches(const Offload::Group& tree, std::uint64_t round, RankId rank, Bytes bytes, Callback done);
  /// As `beside_dma`, for a buffer that the tree's NICs share. It returns `done` itself where DMA limits nothing.
  [[nodiscard]] Callback beside_dma(const Offload::Group& tree, Endpoint at, bool reads, Bytes bytes, Callback done);
  [[nodiscard]] bool used_switches() const { return switches_ && switches_->was_used(); }

  /// Sent less received, which is right only when summed over the partitions.
  [[nodiscard]] std::int64_t transfers_in_flight() const {
    return in_flight_ + (switches_ ? switches_->messages_in_flight() : 0);
  }

 private:
  /// One client's way to the transport, and its events for what arrives from within the node.
  struct ClientState : Pinned {
    ClientState(Nodes& its_nodes, Transport::Receiver its_receiver, Transport::Prefetcher its_prefetcher);
    void on_local_arrival(const Event& event);
    void prefetch_local_arrivals(Events batch) const;

    Nodes& nodes;
    Transport::Receiver receiver;
    Transport::Prefetcher prefetcher;
    std::uint8_t in_transport;
    EventKind local_arrival;
    /// By receiving rank, a count that orders its arrivals of one instant.
    PartitionArray<std::uint32_t> sequence;
  };
  struct LocalTransfer {
    Envelope envelope;
    Path path;
  };

  struct Dma {
    Callback done;
    Path path;
  };

  /// A transfer and the DMA beside it.
  struct Both {
    Callback done;
    bool is_half_done = false;
  };

  struct Write {
    RankId rank;
    std::uint32_t stripe;
    Bytes bytes;
    Callback done;
  };

  void after_dma(Slot slot);
  void prefetch_dma(Slot slot) const { dmas_[slot].done.prefetch(); }
  void after_either(Slot slot);
  void start_write(Slot slot);
  void after_write(Slot slot);
  [[nodiscard]] ClientState& state_of(Client client) { return *clients_[static_cast<std::size_t>(client)]; }
  [[nodiscard]] std::uint64_t stream_of(Client client, RankId from, RankId to) const;
  void deliver_at(Client client, RankId rank, const Envelope& envelope, NodeResources::Arrival arrival);

  Context& context_;
  Transport& transport_;
  const Placement& placement_;
  bool main_job_;
  Storage* storage_;
  Observers nobody_;
  NodeResources resources_;
  Cores cores_;
  GpuStreams gpu_streams_;
  NicOffload nic_offload_;
  std::optional<Offload> switches_;
  std::vector<std::unique_ptr<ClientState>> clients_;
  Pool<LocalTransfer> local_;
  Pool<Dma> dmas_;
  Pool<Both> both_;
  Pool<Write> writes_;
  std::int64_t in_flight_ = 0;
};

}  // namespace fabrisim
