#include "protocols/ccl/profile.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "protocols/ccl/tuner_file.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// NCCL's variables write `CollnetDirect` for the tuner's `collnet_direct`.
std::size_t index_among(std::string_view word, std::span<const std::string_view> names) {
  const auto plain = [](std::string_view name) {
    std::string letters = lower(trim(name));
    std::erase(letters, '_');
    return letters;
  };
  const auto found = std::ranges::find(names, plain(word), plain);
  if (found == names.end())
    throw InputError("'{:.30}' is none of {}", word, join(std::vector<std::string>(names.begin(), names.end())));
  return static_cast<std::size_t>(found - names.begin());
}

/// As in `ring,tree`, `^ll128` or `ring;allreduce:tree`.
std::array<std::uint32_t, ccl_collectives.size()> read_allowed(Settings& settings, const Parameter& key,
                                                               std::span<const std::string_view> names) {
  const std::uint32_t all = (1U << names.size()) - 1;
  std::array<std::uint32_t, ccl_collectives.size()> allowed{};
  allowed.fill(all);
  if (!settings.has(key)) return allowed;
  const std::string text = join(settings.texts(key), ",");
  settings.about(key.key, [&] {
    for (const std::string_view entry : split(text, ";")) {
      const std::size_t colon = entry.find(':');
      const std::string_view list = trim(entry.substr(colon + 1));
      const bool excludes = list.starts_with('^');
      std::uint32_t bits = 0;
      for (const std::string_view word : split(list.substr(excludes ? 1 : 0), ","))
        bits |= 1U << index_among(word, names);
      if (excludes) bits ^= all;
      if (bits == 0) throw InputError("'{:.60}' leaves nothing to choose from", entry);
      if (colon == std::string_view::npos) {
        allowed.fill(bits);
      } else {
        allowed.at(index_among(entry.substr(0, colon), ccl_collective_names)) = bits;
      }
    }
  });
  return allowed;
}

CclProtocolCosts read_protocol_costs(Settings& settings, CclProtocol protocol,
                                     const std::array<const char*, 4>& usual) {
  const std::string prefix = fmt::format("ccl.{}.", ccl_protocol_names[static_cast<std::size_t>(protocol)]);
  return {settings.time({prefix + "latency", usual[0], "of a step between two GPUs"}),
          settings.bandwidth({prefix + "bandwidth", usual[1], "at which one channel's thread block copies"}),
          settings.time({prefix + "network_latency", usual[2], "that the proxies add to a step across the network"}),
          settings.bandwidth({prefix + "network_bandwidth", usual[3], "at which they serve one channel's connection"})};
}

/// Two, as on the measured machines, and twice as many for each doubling of a NIC beyond their 400 Gb/s.
std::uint32_t read_peer_channels(Settings& settings, const Machine& machine) {
  const Parameter channels{"ccl.p2p.channels", "",
                           "for each such peer; by default 2, or one for each 200 Gb/s of a NIC"};
  if (settings.has(channels)) return settings.count(channels, {1, most_ccl_channels});
  const double needed = std::ceil(machine.links[host_links].bandwidth.bytes_per_s / 25e9);
  return std::bit_ceil(static_cast<std::uint32_t>(std::clamp<double>(needed, 2, most_ccl_channels)));
}

void read_ccl_costs(Settings& settings, const Machine& machine, CclProfile& ccl) {
  using enum CclProtocol;
  ccl.kernel_overhead = settings.time({"ccl.kernel_overhead", "7 us", "to launch a kernel, set it up and end it"});
  ccl.protocols = {read_protocol_costs(settings, ll, {"0.8 us", "5 GB/s", "4 us", "3 GB/s"}),
                   read_protocol_costs(settings, ll128, {"1.9 us", "20 GB/s", "5 us", "100 GB/s"}),
                   read_protocol_costs(settings, simple, {"3.4 us", "35 GB/s", "14 us", "100 GB/s"})};
  ccl.link_efficiency =
      settings.number({"ccl.link_efficiency", "80%", "the share of a GPU's links that kernels fill"}, {0.001, 1});
  ccl.proxy_overhead = settings.time({"ccl.proxy_overhead", "0.5 us", "of a proxy, for each message of a collective"});
  ccl.nic_efficiency =
      settings.number({"ccl.nic_efficiency", "95%", "the share of a NIC's link that collectives fill"}, {0.001, 1});
  ccl.nvls_latency = settings.time({"ccl.nvls.latency", "20 us", "of a reduction and multicast in the NVSwitches"});
  ccl.nvls_efficiency =
      settings.number({"ccl.nvls.efficiency", "68%", "the share of a GPU's links that those fill"}, {0.001, 1});
  ccl.collnet_latency =
      settings.time({"ccl.collnet.latency", "30 us", "added to a reduction in the fabric's switches"});
  ccl.p2p = {
      settings.time({"ccl.p2p.group_overhead", "3 us", "added to a kernel that both sends and receives"}),
      settings.time({"ccl.p2p.latency", "10 us", "added to sends across the network, whose receiver asks for them"}),
      settings.time({"ccl.p2p.peer_overhead", "2 us", "of a proxy, for each peer of such a call"}),
      settings.bandwidth({"ccl.p2p.channel_bandwidth", "20 GB/s", "of one channel to such a peer"}),
      settings.number({"ccl.p2p.nic_efficiency", "90%", "the share of a NIC's link that sends fill"}, {0.001, 1}),
      settings.bytes({"ccl.p2p.chunk", "128 KiB", "their pieces"}, {kibibytes(1), mebibytes(1024)}),
      read_peer_channels(settings, machine)};
}

/// Of those that the user has set for this run. A machine's file may well describe what a run leaves unused.
void warn_of_idle_keys(Settings& settings, const CclProfile& ccl, bool adapts) {
  const auto kind = settings.values().find("mpi.kind");
  if (kind == settings.values().end() || join(kind->second.words) != "ccl") return;
  struct Idle {
    std::string_view prefix;
    bool is_idle;
    std::string_view cause;
  };
  constexpr std::string_view no_collnet = "NCCL uses the switches only with NCCL_COLLNET_ENABLE=1";
  constexpr std::string_view own_choice = "NCCL chooses its own algorithms; see NCCL_ALGO";
  const auto all = std::to_array<Idle>({{"ccl.adaptive_above", !adapts, "no message is routed adaptively"},
                                        {"ccl.nvls.", !ccl.nvls, "NVLS is off"},
                                        {"ccl.ll128.", !ccl.ll128, "LL128 is not usable"},
                                        {"ccl.ll128.network_", !ccl.ll128_across, "LL128 does not cross the network"},
                                        {"ccl.collnet.", !ccl.collnet, no_collnet},
                                        {"offload.", !ccl.collnet, no_collnet},
                                        {"offload.communicators", true, "it limits only MPI"},
                                        {"offload.largest", true, "it limits only MPI"},
                                        {"mpi.collectives.", true, own_choice},
                                        {"mpi.rules", true, own_choice}});
  for (const auto& entry : settings.values()) {
    const std::string& key = entry.first;
    const Setting& given = entry.second;
    // What turns a feature off is not idle.
    if (given.source < Source::environment || key.ends_with(".enabled") || key.ends_with(".usable") ||
        join(given.words) == "none")
      continue;
    const auto* const idle =
        std::ranges::find_if(all, [&](const Idle& one) { return one.is_idle && key.starts_with(one.prefix); });
    if (idle != all.end())
      settings.warn(fmt::format("{}: {} has no effect on NCCL's calls, because {}", given.place, key, idle->cause));
  }
}

}  // namespace

CclProfile read_ccl_profile(Settings& settings, const Machine& machine) {
  CclProfile ccl;
  read_ccl_costs(settings, machine, ccl);
  ccl.algorithms =
      read_allowed(settings, {"ccl.algorithms", "", "those allowed, as in NCCL_ALGO"}, ccl_algorithm_names);
  ccl.protocols_allowed =
      read_allowed(settings, {"ccl.protocols", "", "those allowed, as in NCCL_PROTO"}, ccl_protocol_names);
  const Parameter plugin{"ccl.tuner_plugin", "", "`none` turns it off; any other is taken for NCCL's example"};
  const bool is_tuned = !settings.has(plugin) || lower(settings.text(plugin)) != "none";
  if (const Parameter file{"ccl.tuner_file", "", "the tuner plug-in's CSV, whose rows go first"}; !settings.has(file)) {
    if (is_tuned && settings.has(plugin))
      settings.warn(
          fmt::format("{} has no effect without NCCL_TUNER_CONFIG_FILE", settings.values().at(plugin.key).place));
  } else if (is_tuned) {
    ccl.rules = read_tuner_file(settings.path(file), settings);
  } else {
    settings.warn_unused(file.key, plugin.key);
  }
  ccl.most_channels = settings.count({"ccl.most_channels", "64", "of a kernel"}, {1, most_ccl_channels});
  const Parameter least{"ccl.least_channels", "1", "of a communicator"};
  ccl.least_channels = settings.count(least, {1, most_ccl_channels});
  if (ccl.least_channels > ccl.most_channels) settings.warn_unused(least.key, "ccl.most_channels");
  ccl.buffer =
      settings.bytes({"ccl.buffer", "4 MiB", "of a connection under Simple"}, {kibibytes(16), mebibytes(4096)});
  ccl.ll128 = settings.flag({"ccl.ll128.usable", "true", "the hardware keeps stores of 128 bytes whole"});
  ccl.ll128_across =
      settings.flag({"ccl.ll128.across", "true", "so does the way to the NIC, as behind a PCIe switch"}) && ccl.ll128;
  const auto asked_for = [&](const Parameter& key, bool is_possible, std::string_view lack) {
    const bool is_on = settings.flag(key);
    if (const Setting& given = settings.values().at(key.key);
        is_on && !is_possible && given.source >= Source::environment)
      settings.warn(fmt::format("{} has no effect, because {} has no {}", given.place, machine.name, lack));
    return is_on && is_possible;
  };
  const GpuSpec& gpu = machine.gpu;
  ccl.nvls = asked_for(
      {"ccl.nvls.enabled", "true", "NVSwitches reduce, from Hopper on"},
      gpu.switched && (gpu.architecture == GpuArchitecture::hopper || gpu.architecture == GpuArchitecture::blackwell),
      "NVSwitch that reduces");
  ccl.collnet = asked_for({"ccl.collnet.enabled", "false", "the fabric's switches reduce"}, machine.offload.has_value(),
                          "switches that reduce");
  ccl.joins_nodes =
      asked_for({"ccl.mnnvl", "true", "it uses NVLink between nodes"}, gpu.domain_nodes > 1, "NVLink between nodes");
  ccl.pxn = settings.flag({"ccl.pxn", "true", "a send leaves by the NIC on its receiver's rail"});
  const bool adapts = asked_for({"ccl.adaptive", "true", "messages may be routed adaptively"},
                                machine.routing->traits().adapts, "adaptive routing");
  const Parameter above{"ccl.adaptive_above", "8 KiB", "smaller ones keep to the deterministic route"};
  ccl.adaptive_above = settings.bytes(above);
  if (!adapts) ccl.adaptive_above = size_limit;
  warn_of_idle_keys(settings, ccl, adapts);
  return ccl;
}

}  // namespace fabrisim
