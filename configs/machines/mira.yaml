about: Blue Gene/Q at ALCF, a 5-D torus of 49,152 nodes; a job gets the smallest partition that holds it
sources:
  alcf: Scullin, Multi-Node Communication on Blue Gene/Q, ALCF workshop, 2018
  driver: IBM's Blue Gene/Q driver sources, V1R2M1
  hop: derived from the ALCF talk's 3 us over 31 hops, of which 40 ns a hop is on chip (Chen et al., SC11)
  queues: derived from Blue Gene/Q's ten injection queues, one for each link of 2 GB/s
  latency: derived so that a message to a neighbour takes the ALCF talk's 2.2 us, given the library's costs
topology:
  kind: !alcf torus
  dims: !alcf [8, 12, 16, 16, 2]
  partitions: !alcf [4x4x4x4x2, 4x4x4x8x2, 4x4x4x16x2, 4x4x8x16x2, 8x4x4x16x2, 4x4x16x16x2, 8x4x12x16x2,
                     4x8x16x16x2, 8x4x16x16x2, 4x12x16x16x2, 8x8x16x16x2, 8x12x16x16x2]
routing:
  algorithm: !alcf adaptive
  ordered: !alcf fixed
  order: !driver longest-first
  escape: !driver bubble
  zone: !assumed 0
links:
  bandwidth: !alcf 2 GB/s
  latency: !hop 57 ns
  host: {bandwidth: !queues 20 GB/s, latency: !assumed 20 ns}
switch:
  latency: !hop 40 ns
  buffer: !assumed 3976 B  # seven full packets
packet:
  payload: !driver 512 B
  chunk: !driver 32 B
  overhead: !assumed 56 B  # header, trailer and acknowledgements; leaves the published 1.8 GB/s of payload
node:
  cores: !alcf 16
  flops: !assumed 1.6 G/s
  latency: !assumed 400 ns
  copy_bandwidth: !assumed 3 GB/s
  memory_bandwidth: !assumed 14 GB/s
nic:
  injection_queues: !driver 10
  latency: !latency 540 ns
  message_rate: !assumed 100 M/s
offload: !assumed {kind: switch, hop_latency: 18 ns, communicators: 14}
mpi: {library: !alcf pami}
accuracy: !assumed {of: mira, low: 0.8, high: 2.5}  # as presets were found to be before any fit
