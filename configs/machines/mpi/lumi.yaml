about: LUMI-G at CSC, 2,978 nodes with four Slingshot-11 NICs each
name: lumi
extends: ../base/lumi.yaml
sources:
  fitted: fitted to fit.csv, tioga.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
  given: held fixed in the fit
accuracy.collectives: !checked true
accuracy.gpu: !checked true
accuracy.high: !checked 1.24
accuracy.low: !checked 0.864
accuracy.median: !checked 0.0886
accuracy.nodes: !checked 16
accuracy.of: !checked lumi
accuracy.p90: !checked 0.224
accuracy.points: !checked 194
accuracy.ppn: !checked 8
gpu.copy_latency: !fitted 7392 ns
gpu.host_bandwidth: !loose 23.53 GB/s
gpu.mapped_latency: !fitted 91.34 ns
gpu.nic_latency: !fitted 390.8 ns
gpu.total_bandwidth: !fitted 24.7 GB/s
links.efficiency: !fitted 95.71%
links.global.latency: !fitted 104 ns
mpi.buffer_bandwidth: !kept 15 GB/s
mpi.collective.fresh_data_bandwidth: !fitted 6.347 GB/s
mpi.collective.registration_bandwidth: !fitted 13.01 GB/s
mpi.collective.work_buffer_bandwidth: !loose 176 GB/s
mpi.control_overhead: !fitted 300.7 ns
mpi.eager_overhead: !fitted 467.5 ns
mpi.gpu.ipc_overhead: !fitted 1.367e+04 ns
mpi.gpu.reduction_overhead: !fitted 1.831e+04 ns
mpi.gpu.staging_overhead: !fitted 1381 ns
mpi.local.buffer_bandwidth: !kept 15 GB/s
mpi.local.eager_limit: !fitted 512
mpi.local.receive_overhead: !fitted 411.5 ns
mpi.one_sided.overhead: !kept 250 ns
mpi.pack_bandwidth: !fitted 15.81 GB/s
mpi.pack_block: !fitted 17.21 ns
mpi.receive_overhead: !fitted 203.9 ns
mpi.reduction.bandwidth: !fitted 4.659 GB/s
mpi.rendezvous.registration: !loose 55.28 ns
mpi.send_overhead: !fitted 440.7 ns
nic.fetch_latency: !fitted 258 ns
nic.host_bandwidth: !fitted 30.18 GB/s
nic.host_latency: !fitted 309.7 ns
nic.inline_send: !fitted 96
nic.latency: !fitted 423.2 ns
node.cache_bandwidth: !fitted 26.45 GB/s
node.copy_bandwidth: !fitted 22.87 GB/s
node.io_bandwidth: !given 32GB/s
node.latency: !loose 49.93 ns
node.other_domain.bandwidth: !fitted 26.2 GB/s
switch.latency: !fitted 428 ns
