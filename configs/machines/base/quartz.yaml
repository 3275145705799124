about: Quartz at LLNL, 2,688 nodes on an Omni-Path tree, tapered 2:1
sources:
  cores: derived from 96,768 cores (Moody, Improving MVAPICH to Enable Science, MVAPICH User Group, 2018), at 36 a node
  mvapich: MVAPICH2 2.3.7's default for the Xeon E5-2695 v4
  intel: Intel's figures for its 48-port Omni-Path switch
topology:
  kind: !assumed fat-tree
  down: !assumed [32, 21, 4]
  up: !assumed [16, 24]
  parallel: !assumed [1, 12]
  nodes: !cores 2688
routing: {algorithm: !assumed deterministic}
links:
  bandwidth: !assumed 100 Gb/s
  latency: !assumed 10 ns
  level1: {latency: !assumed 100 ns}
switch: {latency: !intel 105 ns, buffer: !assumed 64 KiB}
packet: !assumed {payload: 8 KiB, overhead: 64 B}
node: !assumed {cores: 36, flops: 8 G/s, latency: 200 ns, copy_bandwidth: 10 GB/s, memory_bandwidth: 60 GB/s}
nic: !assumed {latency: 290 ns, message_rate: 100 M/s, host_bandwidth: 22 GB/s}
mpi: {library: !assumed mvapich2, local: {queue: !mvapich 256 KiB}}
