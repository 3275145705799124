about: Fugaku at RIKEN, 158,976 nodes on the six-dimensional Tofu-D
sources:
  notes: public notes on Tofu-D (second-hand)
  engines: derived from Tofu-D's six injection engines of 6.8 GB/s
topology:
  kind: !notes torus
  dims: !notes [24, 23, 24, 2, 3, 2]
  wrap: !assumed [true, true, true, false, true, false]
routing: {algorithm: !assumed deterministic}
links:
  bandwidth: !notes 6.8 GB/s
  latency: !assumed 20 ns
  host: {bandwidth: !engines 40.8 GB/s}
switch: !assumed {latency: 60 ns, buffer: 8 KiB}
packet: !assumed {payload: 1920 B, overhead: 128 B}
node: !assumed {cores: 48, flops: 8 G/s, latency: 400 ns, copy_bandwidth: 8 GB/s, memory_bandwidth: 400 GB/s}
nic: {injection_queues: !notes 6, latency: !assumed 270 ns, message_rate: !assumed 50 M/s}
mpi: {library: !assumed openmpi-ucx}
