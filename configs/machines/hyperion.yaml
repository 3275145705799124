about: part of Hyperion at LLNL, 175 nodes on a partial QDR InfiniBand tree
sources:
  mvapich: derived from MVAPICH2 2.3.7's thresholds for this CPU and adapter, less the header
  osu: Subramoni, Vienne and Panda, A Scalable InfiniBand Network Topology-Aware Performance Analysis Tool, 2012
topology:
  kind: !osu fat-tree
  down: !osu [16, 11]
  up: !assumed [8]  # the talk says only that the tree is partial
  parallel: !assumed [2]
  nodes: !assumed 175  # the talk's 1,400 cores, at 8 a node
routing: {algorithm: !assumed deterministic}
links: !assumed {bandwidth: 32 Gb/s, latency: 15 ns}
switch: !assumed {latency: 100 ns, buffer: 32 KiB}
packet: !assumed {payload: 2 KiB, overhead: 26 B}
node: !assumed {cores: 8, flops: 2.53 G/s, latency: 250 ns, copy_bandwidth: 5 GB/s, memory_bandwidth: 18 GB/s}
nic: !assumed {latency: 500 ns, message_rate: 20 M/s}
mpi: {library: !osu mvapich2, eager_limit: !mvapich 17376, local: {queue: !mvapich 256 KiB}}
accuracy: !assumed {of: hyperion, low: 0.8, high: 2.5}  # as presets were found to be before any fit
