about: LUMI-G at CSC, 2,978 nodes with four Slingshot-11 NICs each
name: lumi
extends: ../base/lumi.yaml
sources:
  fitted: fitted to fit.csv, tioga.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
accuracy.gpu: !checked true
accuracy.high: !checked 1.31
accuracy.low: !checked 0.86
accuracy.median: !checked 0.108
accuracy.nodes: !checked 16
accuracy.of: !checked lumi
accuracy.p90: !checked 0.246
accuracy.points: !checked 194
gpu.copy_latency: !fitted 6843 ns
gpu.mapped_bandwidth: !loose 3.876 GB/s
gpu.mapped_latency: !fitted 593.1 ns
gpu.nic_latency: !fitted 420.7 ns
gpu.total_bandwidth: !fitted 25.73 GB/s
links.efficiency: !fitted 95.7%
links.global.latency: !fitted 103.7 ns
mpi.buffer_bandwidth: !kept 15 GB/s
mpi.collective.pack_setup: !fitted 462 ns
mpi.collective.registration_bandwidth: !fitted 32.08 GB/s
mpi.collective.work_buffer_bandwidth: !fitted 7.364 GB/s
mpi.control_overhead: !fitted 298.6 ns
mpi.eager_overhead: !fitted 542.7 ns
mpi.gpu.ipc_overhead: !fitted 1.353e+04 ns
mpi.gpu.reduction_overhead: !fitted 1.764e+04 ns
mpi.gpu.staging_buffer_bandwidth: !fitted 1.095 GB/s
mpi.local.buffer_bandwidth: !fitted 19.77 GB/s
mpi.local.eager_limit: !fitted 2048
mpi.local.receive_overhead: !fitted 371.1 ns
mpi.local.send_overhead: !loose 103.2 ns
mpi.one_sided.overhead: !kept 250 ns
mpi.pack_bandwidth: !fitted 24.47 GB/s
mpi.receive_overhead: !fitted 211 ns
mpi.reduction.bandwidth: !fitted 4.7 GB/s
mpi.send_overhead: !fitted 391.5 ns
nic.host_bandwidth: !fitted 31.62 GB/s
nic.host_latency: !fitted 189.3 ns
nic.latency: !fitted 473.7 ns
node.cache_bandwidth: !fitted 26.5 GB/s
node.copy_bandwidth: !fitted 5.846 GB/s
node.io_bandwidth: !loose 38.02 GB/s
node.latency: !loose 55.02 ns
node.other_domain.bandwidth: !fitted 25.92 GB/s
node.other_domain.latency: !loose 66.35 ns
switch.latency: !fitted 415.2 ns
