about: Ranger at TACC, 3,936 nodes on a seven-stage SDR InfiniBand tree
sources:
  mvapich: derived from MVAPICH2 2.3.7's thresholds for this CPU and adapter, less the header
  osu: Subramoni, Vienne and Panda, A Scalable InfiniBand Network Topology-Aware Performance Analysis Tool, 2012
  magnum: the designer's account of Sun's 3,456-port switch, five stages of 24-port chips, with 12 nodes a leaf
  hops: derived from Subramoni et al.'s 1.57, 2.45 and 2.85 us, read as 1, 5 and 7 chips, given the library's costs
topology:
  kind: !osu fat-tree
  down: !magnum [12, 12, 12, 3]
  up: !osu [12, 12, 12]
  parallel: !assumed [1, 1, 6]
  nodes: !osu 3936
routing: {algorithm: !assumed deterministic}
links: {bandwidth: !assumed 8 Gb/s, latency: !assumed 15 ns}
switch: {latency: !hops 200 ns, buffer: !assumed 16 KiB}
packet: !assumed {payload: 2 KiB, overhead: 26 B}
node:
  cores: !osu 16
  flops: !assumed 2.3 G/s
  latency: !assumed 400 ns
  copy_bandwidth: !assumed 1.5 GB/s
  memory_bandwidth: !assumed 10 GB/s
nic: {latency: !hops 490 ns, message_rate: !assumed 5 M/s}
mpi: {library: !osu mvapich2, eager_limit: !mvapich 12256, local: {queue: !mvapich 128 KiB}}
accuracy: !assumed {of: ranger, low: 0.8, high: 2.5}  # as presets were found to be before any fit
