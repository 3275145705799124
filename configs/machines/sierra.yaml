about: Sierra at LLNL, 4,320 nodes on two rails of EDR InfiniBand, tapered 2:1
sources:
  mvapich: derived from MVAPICH2 2.3.7's thresholds for this CPU and adapter, less the header
  llnl: Moody, Improving MVAPICH to Enable Science, MVAPICH User Group, 2018
  cores: derived from Moody's 190,080 cores (MVAPICH User Group, 2018), at 44 a node
  coral: Zimmer et al., An Evaluation of the CORAL Interconnects, SC19
topology:
  kind: !coral fat-tree
  rails: !llnl 2
  down: !assumed [18, 16, 15]
  up: !assumed [9, 16]  # the 2:1 taper above the racks is Zimmer et al.'s
  parallel: !assumed [1, 2]
  nodes: !cores 4320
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
  flops: !assumed 12 G/s
  latency: !assumed 250 ns
  copy_bandwidth: !assumed 15 GB/s
  memory_bandwidth: !assumed 135 GB/s
nic: !assumed {latency: 350 ns, message_rate: 100 M/s}
gpu: !assumed {count: 4, peer_bandwidth: 75 GB/s, host_bandwidth: 75 GB/s}
mpi: {library: !llnl mvapich2, eager_limit: !mvapich 32736, local: {queue: !mvapich 256 KiB}}
