about: Fugaku at RIKEN, 158,976 nodes on the six-dimensional Tofu-D
sources:
  notes: public notes on Tofu-D (second-hand)
  engines: derived from Tofu-D's six injection engines of 6.8 GB/s
  jobs: the shapes that pico's jobs asked for, as which they were fitted
  steps: read from the steps in RIKEN's IMB figures (giordano/julia-on-fugaku), and in pico's (Pasqualoni and De Sensi, 2025)
topology:
  kind: !notes torus
  dims: !notes [24, 23, 24, 2, 3, 2]
  wrap: !assumed [true, true, true, false, true, false]
  partitions: !jobs 3d
routing: {algorithm: !assumed deterministic}
links:
  bandwidth: !notes 6.8 GB/s
  latency: !assumed 20 ns
  host: {bandwidth: !engines 40.8 GB/s}
switch: !assumed {latency: 60 ns, buffer: 8 KiB}
packet: !assumed {payload: 1920 B, overhead: 128 B}
node:
  cores: !assumed 48
  flops: !assumed 8 G/s
  latency: !assumed 400 ns
  copy_bandwidth: !assumed 15 GB/s
  memory_bandwidth: !assumed 400 GB/s
nic:
  injection_queues: !notes 6
  latency: !assumed 250 ns
  message_rate: !assumed 50 M/s
  inline_send: !steps 48
  fetch_latency: !assumed 300 ns
offload: {kind: !steps switch, largest: !steps 32 B, hop_latency: !assumed 100 ns}  # Tofu's barrier gates
mpi:
  library: !notes fujitsu-mpi
  collective: {message_overhead: !assumed 600 ns, pack_setup: !assumed 2 us}
