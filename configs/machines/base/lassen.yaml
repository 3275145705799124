about: Lassen at LLNL, 684 nodes on two rails of EDR InfiniBand, tapered 2:1
sources:
  mvapich: derived from MVAPICH2 2.3.7's thresholds for this CPU and adapter, less the header
  llnl: Moody, Improving MVAPICH to Enable Science, MVAPICH User Group, 2018
  cores: derived from Moody's 30,096 cores (MVAPICH User Group, 2018), at 44 a node
  steps: read from the steps in BenchPress's measurements of Lassen (Bienz, 2021)
  coral: Zimmer et al., An Evaluation of the CORAL Interconnects, SC19
topology:
  kind: !coral fat-tree
  rails: !llnl 2
  down: !assumed [18, 13, 3]
  up: !assumed [9, 12]  # the 2:1 taper above the racks is Zimmer et al.'s
  parallel: !assumed [1, 12]
  nodes: !cores 684
routing: {algorithm: !coral adaptive, ordered: !assumed per-flow}
links:
  bandwidth: !llnl 100 Gb/s
  latency: !assumed 10 ns
  level1: {latency: !assumed 100 ns}
switch: !assumed {latency: 90 ns, buffer: 64 KiB}
packet: !assumed {payload: 4 KiB, overhead: 26 B}
node:
  cores: !assumed 44
  nics: !llnl 2
  sockets: !assumed 2
  numa_domains: !assumed 2
  io_bandwidth: !assumed 28 GB/s
  binding: !assumed packed
  flops: !assumed 12 G/s
  latency: !assumed 250 ns
  copy_bandwidth: !assumed 15 GB/s
  memory_bandwidth: !assumed 135 GB/s
nic: !assumed {latency: 350 ns, message_rate: 100 M/s}
gpu: !assumed {count: 4, peer_bandwidth: 75 GB/s, host_bandwidth: 20 GB/s, copy_latency: 15 us, nic_latency: 300 ns,
               mapped_latency: 150 ns, mapped_bandwidth: 200 GB/s, behind_host: true}
mpi:
  library: !llnl mvapich2
  eager_limit: !mvapich 32736
  local: {queue: !mvapich 256 KiB}
  gpu: {ipc_threshold: !steps 256 KiB}
