about: Leonardo's booster at CINECA, 3,456 nodes on an HDR InfiniBand dragonfly+
name: leonardo
extends: ../base/leonardo.yaml
sources:
  fitted: fitted to fit.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
accuracy.collectives: !checked true
accuracy.gpu: !checked true
accuracy.high: !checked 1.14
accuracy.low: !checked 0.838
accuracy.median: !checked 0.0556
accuracy.nodes: !checked 512
accuracy.of: !checked leonardo
accuracy.p90: !checked 0.37
accuracy.points: !checked 25
accuracy.ppn: !checked 4
gpu.copy_latency: !fitted 1.181e+04 ns
gpu.host_bandwidth: !fitted 12.33 GB/s
gpu.mapped_latency: !fitted 969.8 ns
links.global.latency: !fitted 433.7 ns
mpi.buffer_bandwidth: !fitted 10.11 GB/s
mpi.collective.call_overhead: !fitted 1099 ns
mpi.control_overhead: !loose 37.42 ns
mpi.gpu.staging_buffer_bandwidth: !fitted 4.552 GB/s
mpi.local.buffer_bandwidth: !kept 12 GB/s
mpi.one_sided.overhead: !kept 150 ns
mpi.receive_overhead: !loose 67.23 ns
mpi.reduction.bandwidth: !fitted 15.08 GB/s
mpi.send_overhead: !fitted 220.3 ns
nic.dma_bandwidth: !fitted 8.794 GB/s
nic.fetch_latency: !fitted 351.8 ns
nic.host_bandwidth: !fitted 13.66 GB/s
nic.inline_send: !fitted 40
nic.latency: !fitted 314.4 ns
node.cache_bandwidth: !fitted 99.96 GB/s
node.copy_bandwidth: !fitted 20.43 GB/s
