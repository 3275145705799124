about: Lassen at LLNL, 684 nodes on two rails of EDR InfiniBand, tapered 2:1
name: lassen
extends: base/lassen.yaml
sources:
  fitted: fitted to fit.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
accuracy.collectives: !checked false
accuracy.gpu: !checked true
accuracy.high: !checked 1.26
accuracy.low: !checked 0.887
accuracy.median: !checked 0.132
accuracy.nodes: !checked 2
accuracy.of: !checked lassen
accuracy.p90: !checked 0.362
accuracy.points: !checked 20
accuracy.ppn: !checked 40
gpu.copy_latency: !loose 1.679e+04 ns
gpu.host_bandwidth: !fitted 18.58 GB/s
gpu.mapped_bandwidth: !fitted 437 GB/s
gpu.mapped_latency: !fitted 157.9 ns
gpu.nic_latency: !fitted 244.9 ns
mpi.buffer_bandwidth: !fitted 7.99 GB/s
mpi.control_overhead: !loose 79.29 ns
mpi.local.buffer_bandwidth: !fitted 31.84 GB/s
mpi.local.receive_overhead: !loose 110 ns
mpi.local.send_overhead: !loose 110 ns
mpi.one_sided.overhead: !kept 150 ns
mpi.receive_overhead: !loose 326.2 ns
mpi.send_overhead: !loose 397.9 ns
nic.dma_bandwidth: !fitted 3.271 GB/s
nic.latency: !fitted 411.1 ns
node.copy_bandwidth: !fitted 19.35 GB/s
node.io_bandwidth: !fitted 24.67 GB/s
node.latency: !loose 190.7 ns
node.other_socket.bandwidth: !fitted 4.527 GB/s
node.other_socket.latency: !loose 529.5 ns
