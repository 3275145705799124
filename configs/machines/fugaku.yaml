about: Fugaku at RIKEN, 158,976 nodes on the six-dimensional Tofu-D
name: fugaku
extends: base/fugaku.yaml
sources:
  fitted: fitted to fugaku.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
accuracy.collectives: !checked true
accuracy.gpu: !checked false
accuracy.high: !checked 1.39
accuracy.low: !checked 0.859
accuracy.median: !checked 0.111
accuracy.nodes: !checked 64
accuracy.of: !checked fugaku
accuracy.p90: !checked 0.327
accuracy.points: !checked 76
accuracy.ppn: !checked 1
links.efficiency: !fitted 94.79%
mpi.buffer_bandwidth: !fitted 8.916 GB/s
mpi.collective.call_overhead: !loose 1.5 ns
mpi.collective.message_overhead: !fitted 469.8 ns
mpi.collective.registration_bandwidth: !fitted 54.79 GB/s
mpi.collective.work_buffer_bandwidth: !loose 79.76 GB/s
mpi.control_overhead: !fitted 401.5 ns
mpi.local.buffer_bandwidth: !kept 15 GB/s
mpi.one_sided.overhead: !kept 150 ns
mpi.pack_bandwidth: !fitted 13.23 GB/s
mpi.pack_block: !fitted 20.73 ns
mpi.receive_overhead: !fitted 41.02 ns
mpi.reduction.bandwidth: !fitted 50 GB/s
mpi.rendezvous.registration: !fitted 341.5 ns
mpi.send_overhead: !fitted 428.6 ns
nic.fetch_latency: !fitted 407.8 ns
nic.latency: !fitted 100 ns
node.copy_bandwidth: !loose 27.13 GB/s
node.noise: !fitted 164 ns
