#include "protocols/mpi/library.hpp"

#include <fmt/format.h>

#include "protocols/mpi/library_keys.hpp"
#include "protocols/mpi/nic_choice.hpp"
#include "protocols/tuning/tuning_file.hpp"

namespace fabrisim {
namespace {

/// An eager limit that is chosen holds for blocking sends too, as it does in UCX.
void overrule_blocking_limit(Settings& settings, const std::string& prefix) {
  const std::string key = "mpi." + prefix + "blocking_eager_limit";
  const auto eager = settings.values().find("mpi." + prefix + "eager_limit");
  const auto blocking = settings.values().find(key);
  if (eager == settings.values().end() || blocking == settings.values().end()) return;
  const Source own = blocking->second.source;
  if (eager->second.source < own || (eager->second.source == own && own != Source::environment)) return;
  if (own == Source::environment) {
    settings.warn(fmt::format("{} has no effect {}, because of {}", blocking->second.place,
                              prefix.empty() ? "between nodes" : "within a node", eager->second.place));
  }
  Setting same = blocking->second;
  same.words = {"same"};
  settings.overlay({{key, same}});
}

PathCosts read_path(Settings& settings, const std::string& prefix, const PathCosts& base) {
  overrule_blocking_limit(settings, prefix);
  LibraryKeys keys(settings);
  const Limits& limits = base.limits;
  PathCosts path{
      {keys.limit(prefix + "immediate_limit", "the largest message that rides in its command", limits.immediate),
       keys.limit(prefix + "short_limit", "the largest message of one packet", limits.short_message),
       keys.limit(prefix + "eager_limit", "the largest message sent whole without a handshake", limits.eager),
       keys.limit(prefix + "segmented_limit", "the largest message sent as eager segments", Bytes(-1)),
       keys.bytes_unless("same", prefix + "blocking_eager_limit", "the eager limit of blocking sends, or `same`")},
      keys.time(prefix + "send_overhead", "CPU time to start a send", base.send_overhead),
      keys.time(prefix + "receive_overhead", "CPU time to complete a receive", base.receive_overhead),
      keys.flag(prefix + "buffered_eager", "eager data is copied on both sides"),
      keys.bandwidth(prefix + "buffer_bandwidth", "of a copy to or from the library's buffers")};
  const Bytes piece = keys.limit(prefix + "eager_piece", "larger eager data is copied and sent in pieces", Bytes(-1));
  if (piece > Bytes()) path.eager_piece = piece;
  return path;
}

/// `buffers` is what the eager buffers of all a node's NICs hold together.
Bytes read_stripe_threshold(Settings& settings, Bytes buffers) {
  const std::string key = "rendezvous.stripe_above";
  return LibraryKeys(settings)
      .bytes_unless("buffers", key, "larger data is spread over NICs; `buffers` is an eager buffer for each NIC")
      .value_or(settings.values().contains("mpi." + key) ? buffers : size_limit);
}

RendezvousSpec read_rendezvous(Settings& settings, Bytes buffers) {
  LibraryKeys keys(settings);
  return {
      static_cast<RendezvousSpec::Kind>(keys.choice("rendezvous.scheme", "who moves the data", {"send", "put", "get"})),
      keys.bytes("rendezvous.first_part", "data that goes with the request, up to the eager limit"),
      keys.time("rendezvous.registration", "CPU time on each side to register a buffer"),
      keys.bandwidth("rendezvous.registration_bandwidth", "adds time by size, as if no buffer were registered yet"),
      keys.limit("rendezvous.adaptive_above", "smaller data keeps to the deterministic route", Bytes(-1)),
      read_stripe_threshold(settings, buffers),
      keys.count("rendezvous.rails", "the most NICs that one message is spread over", RendezvousSpec().rails),
      keys.bytes("rendezvous.least_stripe", "the least that each of those NICs gets"),
      keys.flag("local.single_copy", "within a node a rendezvous is a `get`, whatever the scheme"),
      keys.time("local.single_copy_overhead", "CPU time for the receiver to reach the sender's memory in a `get`"),
      keys.flag("rendezvous.in_stream", "later messages to a node wait behind its data, as over TCP")};
}

MatchingSpec read_matching(LibraryKeys& keys) {
  const MatchingSpec neutral;
  return {static_cast<MatchingSpec::Place>(
              keys.choice("matching.place", "who matches", {"hardware", "software", "hybrid"})),
          keys.time("matching.entry_cost", "for each queue entry that a search in software passes"),
          keys.bytes("unexpected.limit", "past this, a rank drops unexpected data from other nodes",
                     neutral.unexpected_limit),
          keys.count("unexpected.buffers", "the same, in messages or segments", neutral.unexpected_buffers),
          keys.time("unexpected.retry_delay", "before data that found no room is sent again"),
          keys.flag("unexpected.copy", "unexpected data is copied once more")};
}

CollectiveOverheads read_collective_overheads(LibraryKeys& keys) {
  return {
      keys.time("collective.call_overhead", "CPU time for each call"),
      keys.time("collective.message_overhead", "CPU time added to each of its sends and receives"),
      keys.time("collective.pack_setup", "CPU time for each step that packs blocks"),
      keys.time("collective.shared_read_overhead", "CPU time to fetch a partial result over 64 B from shared memory"),
      keys.flag("collective.copies_own_data", "it copies the rank's own data, as a call that is not in place does"),
      keys.bandwidth("collective.work_buffer_bandwidth", "of making a reduction's work buffer"),
      keys.bandwidth("collective.fresh_pages_bandwidth", "of a node's page faults in work buffers above 128 KiB"),
      keys.bandwidth("collective.registration_bandwidth", "of registering what it sends by rendezvous"),
      keys.bandwidth("collective.fresh_data_bandwidth", "of taking a partial result out of another core's cache"),
      keys.limit("gpu.staged_reductions", "reductions up to this copy their data to the host, and run there",
                 Bytes(-1)),
      keys.limit("gpu.staged_collectives", "the same for other collectives, by all ranks' blocks together", Bytes(-1)),
      keys.time("gpu.staging_overhead", "CPU time to get the host's buffers for such a call"),
      keys.bandwidth("gpu.staging_buffer_bandwidth", "of making the host's buffers for such a call"),
      keys.time("gpu.reduction_overhead", "CPU time for each kernel that reduces")};
}

/// Software cost as instructions, itemised as in Balaji's analysis of MPI_Put (CCDSC 2016).
void add_instruction_costs(LibraryKeys& keys, Rate rate, Library& library) {
  const auto item = [&](const std::string& name, const std::string& help) {
    return rate.time_for(static_cast<double>(keys.count("instructions." + name, help, 0)));
  };
  const Time common = item("checks", "of arguments, and for MPI_PROC_NULL") +
                      item("datatype", "to find the data's layout") +
                      item("rank_translation", "from a communicator's rank to an address");
  const Time send = common + item("send", "the rest of a send");
  const Time receive = common + item("receive", "the rest of a receive");
  for (PathCosts* path : {&library.remote, &library.local}) {
    path->send_overhead += send;
    path->receive_overhead += receive;
  }
  library.one_sided.overhead += common + item("offset_translation", "from a window's offset to an address");
  library.one_sided.overhead += item("put", "the rest of a one-sided call");
}

}  // namespace

Parameter library_parameter() { return {"mpi.library", "generic", "a profile from `fabrisim list`, or a file"}; }

Library read_library(Settings& settings, const Machine& machine) {
  LibraryKeys keys(settings);
  Library library;
  library.name = settings.text(library_parameter());
  library.remote = read_path(settings, "", {});
  if (library.remote.limits.eager >
      keys.bytes("largest_segment", "a larger eager limit turns segments off", size_limit)) {
    library.remote.limits.segmented = Bytes(-1);
    settings.warn_unused("mpi.segmented_limit", "mpi.eager_limit");
  }
  library.local = read_path(settings, "local.", library.remote);
  library.self_eager = keys.bytes_unless("same", "self_eager_limit", "of a rank's messages to itself, or `same`");
  keys.bytes("local.queue", "shared memory for eager data, which bounds the library's variable for the local limit");
  library.header = keys.bytes("header", "wire bytes added to each message, control messages too");
  library.short_overhead = keys.time("short_overhead", "added to a short send");
  library.eager_overhead = keys.time("eager_overhead", "added to an eager or segmented send");
  library.acknowledged_above = keys.bytes_unless("none", "acknowledged_above",
                                                 "a larger eager send waits for the receiving NIC's acknowledgement")
                                   .value_or(size_limit);
  library.control_overhead =
      keys.time("control_overhead", "CPU time for a further segment, or a control message that a core handles");
  library.request_overhead = keys.time("request_overhead", "CPU time for the request of a non-blocking send");
  library.poll_overhead = keys.time("local.poll_overhead", "added to a receive for each other rank of its node");
  library.connection_time = keys.time("connection_time", "added to a rank's first send to each rank of another node");
  library.lock_overhead = keys.time("lock_overhead", "added to each send and receive under MPI_THREAD_MULTIPLE");
  library.thread_multiple = keys.flag("thread_multiple", "take that lock even if the workload shows no threads");
  library.pack_bandwidth = keys.bandwidth("pack_bandwidth", "of packing data that is not contiguous");
  library.pack_block = keys.time("pack_block", "for each block that an algorithm packs or unpacks");
  library.shared_buffer = keys.bytes("local.shared_buffer", "a shared-memory broadcast up to this is copied twice");
  library.asynchronous = keys.choice("progress", "when the library acts", {"asynchronous", "in-calls"}) == 0;
  library.ordered_adapts =
      keys.choice("ordered_routing", "of all but rendezvous data", {"machine", "deterministic"}) == 0;
  const PathCosts& remote = library.remote;
  const Bytes buffer = (remote.eager_piece < size_limit ? remote.eager_piece : remote.limits.eager) + library.header;
  library.rendezvous = read_rendezvous(settings, buffer * machine.wiring().nics_of(0));
  if (library.rendezvous.first_part > library.remote.limits.eager &&
      settings.set_with("mpi.rendezvous.first_part", "mpi.eager_limit"))
    settings.warn(fmt::format("{}: mpi.rendezvous.first_part is cut to mpi.eager_limit",
                              settings.values().at("mpi.rendezvous.first_part").place));
  library.matching = read_matching(keys);
  library.one_sided = {keys.time("one_sided.overhead", "CPU time to start a call", library.remote.send_overhead),
                       keys.flag("one_sided.active_messages", "the target's core serves every call"),
                       keys.flag("one_sided.accumulate_in_software", "the target's core serves accumulates")};
  const bool gpu_aware = keys.flag("gpu.aware", "false stages all GPU data through the host", true);
  library.gpu = {keys.flag("gpu.ipc", "copy straight between a node's GPUs", true) && gpu_aware,
                 keys.bytes("gpu.ipc_threshold", "smaller messages go through the host"),
                 keys.flag("gpu.rdma", "NICs read and write GPU memory", true) && gpu_aware,
                 keys.time("gpu.ipc_overhead", "CPU time of the receiver for each copy between two GPUs"),
                 keys.limit("gpu.mapped_limit", "up to this, a core reads and writes GPU memory itself", Bytes(-1))};
  library.in_collectives = read_collective_overheads(keys);
  library.nics = read_nic_choice(settings);
  const std::vector<std::string> placements{"block", "cyclic", "folded", "file"};
  library.placement = placements[keys.choice("placement", "the default for --placement", placements)];
  library.placement_file = keys.text("placement_file", "the rank order for mpi.placement: file");
  if (library.placement != "file") settings.warn_unused("mpi.placement_file", "mpi.placement");
  add_instruction_costs(keys, machine.node.instruction_rate, library);
  const OffloadSpec offload = machine.offload.value_or(OffloadSpec());
  library.collectives = CollectiveSelection::read(settings, offload.communicators, offload.largest);
  apply_tuning_file(settings, library.collectives);
  return library;
}

}  // namespace fabrisim
