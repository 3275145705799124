about: Fugaku at RIKEN, 158,976 nodes on the six-dimensional Tofu-D
sources:
  notes: public notes on Tofu-D (second-hand)
  engines: derived from Tofu-D's six injection engines of 6.8 GB/s
  fitted: fitted to RIKEN's IMB PingPong and PingPing figures (giordano/julia-on-fugaku)
  loose: fitted too, but those figures could not determine it on its own
topology:
  kind: !notes torus
  dims: !notes [24, 23, 24, 2, 3, 2]
  wrap: !assumed [true, true, true, false, true, false]
routing: {algorithm: !assumed deterministic}
links:
  bandwidth: !notes 6.8 GB/s
  latency: !assumed 20 ns
  efficiency: !fitted 97.33%
  host: {bandwidth: !engines 40.8 GB/s}
switch: !assumed {latency: 60 ns, buffer: 8 KiB}
packet: !assumed {payload: 1920 B, overhead: 128 B}
node:
  cores: !assumed 48
  flops: !assumed 8 G/s
  latency: !assumed 400 ns
  copy_bandwidth: !loose 19.55 GB/s
  memory_bandwidth: !assumed 400 GB/s
nic:
  injection_queues: !notes 6
  latency: !loose 240.8 ns
  message_rate: !assumed 50 M/s
  inline_send: !fitted 48
  fetch_latency: !fitted 286 ns
  dma_bandwidth: !fitted 10.02 GB/s
mpi:
  library: !notes fujitsu-mpi
  send_overhead: !loose 134.4 ns
  receive_overhead: !loose 229.1 ns
  control_overhead: !loose 273.1 ns
  request_overhead: !fitted 1117 ns
  buffer_bandwidth: !loose 18.85 GB/s
  rendezvous: {registration: !loose 759 ns}
