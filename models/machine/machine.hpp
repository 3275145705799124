#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/routing/routing.hpp"
#include "models/topology/topology.hpp"

namespace fabrisim {

struct EngineShape;

/// One class of link. Each direction has this bandwidth.
struct LinkSpec {
  std::string name;
  Bandwidth bandwidth;
  Time latency;

  /// What it sends while a credit comes back from the switch at its far end.
  [[nodiscard]] double bytes_in_round_trip(Time switch_latency) const {
    return to_seconds(latency * 2 + switch_latency) * bandwidth.bytes_per_s;
  }
};

struct SwitchSpec {
  Time latency;
  /// For each input port and virtual channel.
  Bytes buffer;
  /// A packet is forwarded only once its tail is in.
  bool stores = false;
};

/// What keeps a switch's buffers from overflowing.
struct FlowControlSpec {
  enum class Kind : std::uint8_t { credits, pfc, trim };
  Kind kind = Kind::credits;
  /// With PFC: a switch's buffer, and the share of what is free there at which an input is paused.
  Bytes shared_buffer{};
  double pause_share = 0;
  /// A pause stops all virtual channels of a traffic class.
  bool has_one_priority = false;
  /// With trimming: the most that waits for an output.
  Bytes queue{};
};

/// Explicit congestion notification. The chance of a mark rises with an output's queue from `least` to `most`, up to
/// `probability`, and is 1 beyond.
struct MarkingSpec {
  Bytes least;
  Bytes most;
  double probability = 1;
};

/// How messages are cut into packets: at most `payload` bytes of data each, plus `overhead` for headers.
struct PacketSpec {
  Bytes payload;
  Bytes overhead;
  /// A packet's data is padded to a multiple of this.
  Bytes chunk;

  [[nodiscard]] Bytes full() const { return payload + overhead; }
  /// For at most a payload of data.
  [[nodiscard]] Bytes on_wire(Bytes data) const {
    return overhead + (data == payload || chunk == Bytes(1) ? data : chunk * divide_up(data.count(), chunk.count()));
  }
  [[nodiscard]] std::int64_t packets_in(Bytes message) const {
    return message <= payload ? 1 : divide_up(message.count(), payload.count());
  }
  /// A message's bytes with all its packets' overhead and padding.
  [[nodiscard]] Bytes all_on_wire(Bytes message) const {
    const std::int64_t full_ones = packets_in(message) - 1;
    return full() * full_ones + on_wire(message - payload * full_ones);
  }
};

/// What two cores of a node share.
enum class CoreDistance : std::uint8_t { same_cache, same_domain, same_socket, other_socket };

/// From one core to another.
struct CorePath {
  Time latency;
  /// At which a core copies what the other has written; nothing if that is like any copy.
  std::optional<Bandwidth> bandwidth{};
};

/// Cores are numbered in order, and divide evenly into cache groups, NUMA domains and sockets.
struct NodeSpec {
  std::uint32_t cores = 1;
  Rate flops;
  /// Within a NUMA domain.
  Time latency;
  Bandwidth copy_bandwidth;
  Bandwidth memory_bandwidth;
  Rate instruction_rate{};
  /// By NUMA domain, the nearest NIC; empty for equal blocks.
  std::vector<std::uint32_t> nic_of_domain{};
  std::uint32_t numa_domains = 1;
  /// Of the copies from one rank's buffer.
  Bandwidth domain_bandwidth{};
  Bytes memory = mebibytes(128 << 10);
  std::uint32_t sockets = 1;
  /// 0 if no two cores share a cache.
  std::uint32_t cache_groups = 0;
  /// By CoreDistance.
  std::array<CorePath, 4> paths{};
  /// Of all copies between sockets, and of all messages between NUMA domains.
  std::optional<Bandwidth> socket_bandwidth{};
  std::optional<Rate> message_rate{};
  /// Of what NICs read and write in one NUMA domain.
  std::optional<Bandwidth> io_bandwidth{};
  /// For each core, and its speed in copying what fits there.
  Bytes cache{};
  Bandwidth cache_bandwidth{};
  /// The mean of a random delay to each piece of a library's work.
  Time noise{};
  /// Ranks take consecutive cores, and are not spread over the node.
  bool packs_ranks = false;

  [[nodiscard]] std::uint32_t domain_of(std::uint32_t core) const { return core * numa_domains / cores; }
  [[nodiscard]] CoreDistance distance(std::uint32_t core, std::uint32_t other) const {
    const auto share = [&](std::uint32_t groups) { return core * groups / cores == other * groups / cores; };
    if (!share(sockets)) return CoreDistance::other_socket;
    if (!share(numa_domains)) return CoreDistance::same_socket;
    return cache_groups > 0 && share(cache_groups) ? CoreDistance::same_cache : CoreDistance::same_domain;
  }
};

/// The host's calls that drive a GPU's stream.
enum class GpuStep : std::uint8_t { launch, queued_launch, synchronize };

enum class GpuArchitecture : std::uint8_t { ampere, hopper, blackwell, cdna };

struct GpuSpec {
  /// In a node; 0 if it has none.
  std::uint32_t count = 0;
  /// By GPU, the nearest NIC; empty for equal blocks.
  std::vector<std::uint32_t> nic_of_gpu{};
  Bandwidth peer_bandwidth{};
  Bandwidth host_bandwidth{};
  Bandwidth reduction_bandwidth{};
  Time copy_latency{};
  Time far_nic_latency{};
  /// A kernel launch that the host waits for, and one queued behind others.
  Time launch{};
  Time queued_launch{};
  Time synchronize{};
  /// For a stream or a kernel to start a prepared message, or to see it complete.
  Time trigger{};
  /// Between GPUs 0 and 1, 2 and 3, and so on, where those are the dies of one package.
  std::optional<Bandwidth> twin_bandwidth{};
  /// Of all copies that leave a GPU for other packages, and of all that enter it.
  std::optional<Bandwidth> total_bandwidth{};
  /// Added at each end of a message that a NIC reads or writes in GPU memory.
  Time nic_latency{};
  /// What NICs read and write there passes through the NUMA domain.
  bool is_behind_host = false;
  /// Of a core's own access to GPU memory. Only its reading is slow.
  Time mapped_latency{};
  std::optional<Bandwidth> mapped_bandwidth{};
  /// Of all its links to other GPUs together, each way. Unless they are `switched`, each leads to one peer.
  Bandwidth link_bandwidth{};
  bool switched = false;
  /// So many consecutive nodes share those switches, and form one NVLink domain.
  std::uint32_t domain_nodes = 1;
  GpuArchitecture architecture = GpuArchitecture::ampere;
  /// The peak of dense 16-bit matrix products, and the share of it that large ones reach. 0 if it is not known.
  Rate flops{};
  double efficiency = 1;
  Bytes memory{};
  Bandwidth memory_bandwidth{};

  /// Of kernels that multiply matrices, and of others that only stream through memory.
  [[nodiscard]] Time time_for(double matrix_flops, Bytes streamed) const {
    return flops.time_for(matrix_flops / efficiency) + streamed / memory_bandwidth;
  }
  [[nodiscard]] Time host_copy(Bytes bytes) const { return copy_latency + bytes / host_bandwidth; }
};

/// Switches that can reduce and multicast.
struct OffloadSpec {
  Time hop_latency;
  /// How many communicators get a route for it.
  std::uint32_t communicators = 0;
  /// Of a call's buffer.
  Bytes largest = size_limit;
};

struct NicSpec {
  Time latency;
  Rate message_rate;
  std::uint32_t injection_queues = 1;
  /// A message up to this rides in its command. A larger one has to be fetched from the host first.
  Bytes inline_send{};
  Time fetch_latency{};
  /// A message up to this rides in its completion. A larger one occupies each NIC's DMA engine, which stores its first
  /// packet whole.
  Bytes inline_receive{};
  Time dma_overhead{};
  std::optional<Bandwidth> dma_bandwidth{};
  /// Added to a message that a core starts, and not to one that a NIC sends by itself.
  Time host_latency{};
  /// Of its link to the host, both ways together. Only with this or `NodeSpec::io_bandwidth` does it load the node.
  std::optional<Bandwidth> host_bandwidth{};
};

/// How switches choose among the ways that the routing lists.
struct SteeringSpec {
  /// How the packets of ordered messages adapt: each for itself, a pair of NICs' together, or not at all.
  enum class Ordered : std::uint8_t { per_packet, per_flow, fixed };
  Ordered ordered = Ordered::per_packet;
  /// A flow that pauses this long may take a new path.
  Time flow_gap;
  /// Full packets of load by which a detour must win.
  double bias = 0;
  /// How long a switch believes congestion feedback on a neighbour's queue.
  Time feedback_lifetime;

  enum class Balance : std::uint8_t { oblivious, bitmap, reps, mixed };
  /// How many values a pair of NICs gives the switches to hash; 0 unless the routing is `ecmp` or `spray`.
  std::uint32_t entropies = 0;
  /// Each packet may take any of them. Otherwise they are flows, which take turns.
  bool sprays = false;
  Balance balance = Balance::oblivious;
};

struct CongestionControlSpec {
  enum class Kind : std::uint8_t { none, endpoint, infiniband, dcqcn, nscc, rccc };
  Kind kind = Kind::none;
  /// The backlog at a NIC's link above which its sources are slowed, by `endpoint`.
  Bytes threshold{};
  /// The most bytes in flight from one NIC to another; 0 to fit the machine's round trip.
  Bytes window{};
  /// The least time between two notifications of a flow, and that between two steps by which its rate recovers.
  Time notification_gap{};
  Time recovery_period{};
  /// Of DCQCN: its steps of fast recovery, and its additive increase as a share of the link.
  std::uint32_t fast_steps = 0;
  double increase = 0;
  /// Of NSCC: the queueing delay that it aims at.
  Time target_delay{};
  /// Of RCCC: the share of its link below which a receiver never slows its grants.
  double least_grant_rate = 1;
};

/// A class of service, which an output's `ClassArbiter` weighs against another.
struct TrafficClass {
  std::string name;
  std::uint32_t priority = 0;
  /// Of a link, guaranteed whatever the other class's priority.
  double share = 0;
};

/// Prices or watts. What the file does not give is missing, not 0.
struct PerComponent {
  std::optional<double> per_switch;
  std::optional<double> per_nic;
  /// By LinkClass.
  std::vector<std::optional<double>> per_cable;
  /// Of prices; empty if the file names none.
  std::string currency{};
  /// By class of switch, where that overrides `per_switch`.
  std::map<std::string, double> per_switch_class{};
  std::optional<double> per_node{};
  /// By LinkClass, of one in a switch. That in a NIC is the same unless it has its own figure.
  std::vector<std::optional<double>> per_transceiver{};
  std::optional<double> per_nic_transceiver{};
};

/// How a class of link is built. It counts for the bill and the radix, and not for any time.
struct Cabling {
  /// So many links share a switch's port, with its transceiver.
  std::uint32_t split = 1;
  /// The share of the cables that have a transceiver at each end.
  double optical = 0;
};

/// What it costs to keep a machine running. What the file does not give is missing.
struct Upkeep {
  std::optional<double> years;
  /// The share of the purchase price that is paid each year.
  std::optional<double> support;
  std::optional<double> price_of_kwh;
  /// What the site draws for each watt that the machine does.
  double pue = 1;
};

/// How well a real machine has been predicted.
struct Accuracy {
  /// The machine that was measured, which may be one that this extends.
  std::string of;
  /// Four in five measurements lay between these multiples of their predictions.
  double low = 1;
  double high = 1;
  /// The errors of predictions that were not fitted; no points if there are none.
  double median = 0;
  double p90 = 0;
  std::uint32_t points = 0;
  /// The most nodes and ranks a node that were measured, or 0 where that is not known.
  std::uint32_t nodes = 0;
  std::uint32_t ranks_per_node = 0;
  /// Whether any measurement had its buffers on GPUs, and whether any was of a collective.
  bool on_gpus = false;
  bool of_collectives = true;
};

enum class NetworkModel : std::uint8_t { packet, flow, analytic, hybrid };
inline constexpr auto network_model_names = std::to_array<std::string_view>({"packet", "flow", "analytic", "hybrid"});

constexpr bool has_packets(NetworkModel model) {
  return model == NetworkModel::packet || model == NetworkModel::hybrid;
}

/// The hardware of a machine file, checked and resolved. A run never changes it.
struct Machine {
  std::string name;
  std::shared_ptr<const Topology> topology;
  std::shared_ptr<const Routing> routing;
  std::string routing_name;
  SteeringSpec steering;
  /// By LinkClass.
  std::vector<LinkSpec> links;
  SwitchSpec switches;
  PacketSpec packet;
  NodeSpec node;
  GpuSpec gpu;
  NicSpec nic;
  std::optional<OffloadSpec> offload;
  FlowControlSpec flow_control;
  CongestionControlSpec congestion_control;
  /// Nothing if no NIC would heed a mark.
  std::optional<MarkingSpec> marking;
  /// Of a full packet and its acknowledgement on the longest idle route; 0 unless NICs acknowledge packets.
  Time round_trip;
  std::vector<TrafficClass> traffic_classes;
  /// The index of the class that jobs use unless they ask for another.
  std::size_t default_class = 0;
  PerComponent prices;
  PerComponent watts;
  /// By LinkClass.
  std::vector<Cabling> cabling;
  Upkeep upkeep;
  /// Nothing for a machine that is made up.
  std::optional<Accuracy> accuracy;

  NetworkModel model = NetworkModel::packet;
  /// The path of the program that the flow model starts.
  std::string flow_solver;
  FailedLinks failed;
  /// By port, where some links are slowed; those have entries of `links` after the topology's classes.
  std::vector<LinkClass> damaged_classes;
  /// By switch, its connected component, where rails or failures keep some NICs from others; else empty.
  std::vector<SwitchId> islands;

  [[nodiscard]] const Wiring& wiring() const { return topology->wiring(); }
  [[nodiscard]] LinkClass class_at(PortId port) const {
    return damaged_classes.empty() ? wiring().link_class(port) : damaged_classes[port];
  }
  [[nodiscard]] const LinkSpec& link_at(PortId port) const { return links[class_at(port)]; }
  /// By LinkClass.
  [[nodiscard]] std::vector<Bandwidth> link_rates() const;
  [[nodiscard]] EngineShape engine_shape() const;
  [[nodiscard]] bool has_credits() const { return flow_control.kind == FlowControlSpec::Kind::credits; }
  [[nodiscard]] bool acknowledges() const { return !round_trip.zero(); }
  /// Whether NICs send each other packets that carry no data.
  [[nodiscard]] bool has_control_packets() const { return acknowledges() || marking; }
};

/// The longest that a packet may take on a link: what its `tail_lag` can hold.
inline constexpr Time longest_packet = picoseconds(0xffff'ffff);

/// On the wire, of an acknowledgement, a notification or what is left of a trimmed packet: Ethernet's least frame.
inline constexpr Bytes control_packet{64};

/// The least buffer with which one channel keeps the link busy while its credits come back.
Bytes buffer_to_fill(const LinkSpec& link, Time switch_latency, Bytes packet);

/// Reads every section but `mpi`.
Machine read_machine(Settings& settings);

}  // namespace fabrisim
