about: Fugaku at RIKEN, 158,976 nodes on the six-dimensional Tofu-D
name: fugaku
extends: base/fugaku.yaml
sources:
  fitted: fitted to fugaku.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
accuracy.gpu: !checked false
accuracy.high: !checked 1.28
accuracy.low: !checked 0.786
accuracy.median: !checked 0.139
accuracy.nodes: !checked 64
accuracy.of: !checked fugaku
accuracy.p90: !checked 0.493
accuracy.points: !checked 76
links.efficiency: !fitted 96.57%
mpi.buffer_bandwidth: !fitted 8.034 GB/s
mpi.collective.call_overhead: !loose 1.522 ns
mpi.collective.message_overhead: !fitted 387.4 ns
mpi.collective.pack_setup: !fitted 2162 ns
mpi.collective.registration_bandwidth: !fitted 61.71 GB/s
mpi.control_overhead: !fitted 651 ns
mpi.local.buffer_bandwidth: !kept 15 GB/s
mpi.one_sided.overhead: !kept 150 ns
mpi.pack_bandwidth: !fitted 12.82 GB/s
mpi.receive_overhead: !loose 35.7 ns
mpi.reduction.bandwidth: !fitted 46.31 GB/s
mpi.send_overhead: !fitted 325.8 ns
nic.fetch_latency: !fitted 489.8 ns
nic.latency: !fitted 100 ns
node.copy_bandwidth: !fitted 18.2 GB/s
node.noise: !fitted 221.7 ns
