about: Leonardo's booster at CINECA, 3,456 nodes on an HDR InfiniBand dragonfly+
sources:
  cineca: CINECA's description of Leonardo
  notes: public notes on Leonardo (Lockwood; second-hand)
  steps: read from the steps and rates in blink's measurements of Leonardo (De Sensi et al., 2024)
  hdr: IT4Innovations' documentation of HDR InfiniBand
topology:
  kind: !cineca dragonfly+
  groups: !assumed 23
  leaves_per_group: !notes 18
  spines_per_group: !notes 18
  nics_per_leaf: !notes 40
  links_per_group_pair: !assumed 18  # one from each spine, which has 22 global ports
  switches_per_node: !assumed 2
  nodes: !cineca 3456
routing: !assumed {algorithm: adaptive, ordered: per-flow}
# Without one, an incast slows a neighbour hundreds of times, where blink measured at most 32%.
congestion_control: !assumed {kind: infiniband}
links:
  bandwidth: !notes 200 Gb/s
  latency: !assumed 15 ns
  host: {bandwidth: !cineca 100 Gb/s}
  global: {latency: !assumed 100 ns}
switch: {latency: !hdr 90 ns}
packet: !assumed {payload: 4 KiB, overhead: 26 B}
node:
  cores: !assumed 32
  nics: !cineca 4
  flops: !assumed 10 G/s
  latency: !assumed 200 ns
  copy_bandwidth: !assumed 12 GB/s
  memory_bandwidth: !assumed 80 GB/s
  cache: !assumed 2 MiB
  cache_bandwidth: !assumed 25 GB/s
nic: !assumed {latency: 350 ns, message_rate: 150 M/s, host_bandwidth: 30 GB/s}
gpu: !assumed {count: 4, peer_bandwidth: 100 GB/s, host_bandwidth: 25 GB/s, copy_latency: 8 us, nic_latency: 450 ns,
               mapped_latency: 700 ns, mapped_bandwidth: 0.7 GB/s, teraflops: 312, memory: 64 GiB, memory_bandwidth: 1640 GB/s}
mpi:
  library: !steps openmpi4-ucx
  nic: {count: !steps 2}  # UCX's default gives all of a node's ranks the same two ports
  gpu: !steps {ipc_threshold: 8 KiB, staged_reductions: 256 GiB}
