about: LUMI-G at CSC, 2,978 nodes with four Slingshot-11 NICs each
name: lumi
extends: base/lumi.yaml
sources:
  fitted: fitted to fit.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
accuracy.gpu: !checked true
accuracy.high: !checked 1.25
accuracy.low: !checked 0.838
accuracy.median: !checked 0.101
accuracy.nodes: !checked 16
accuracy.of: !checked lumi
accuracy.p90: !checked 0.269
accuracy.points: !checked 194
gpu.mapped_bandwidth: !loose 5.518 GB/s
gpu.mapped_latency: !fitted 783.3 ns
gpu.nic_latency: !fitted 484.6 ns
gpu.total_bandwidth: !fitted 25.71 GB/s
links.global.latency: !loose 103.7 ns
mpi.buffer_bandwidth: !fitted 36.02 GB/s
mpi.buffered_eager: !fitted true
mpi.collective.pack_setup: !fitted 426 ns
mpi.collective.registration_bandwidth: !fitted 42.53 GB/s
mpi.control_overhead: !loose 64.65 ns
mpi.eager_overhead: !fitted 222.6 ns
mpi.gpu.ipc_overhead: !fitted 1.372e+04 ns
mpi.gpu.reduction_overhead: !fitted 1.631e+04 ns
mpi.gpu.staging_buffer_bandwidth: !fitted 1.295 GB/s
mpi.local.buffer_bandwidth: !fitted 22.59 GB/s
mpi.local.receive_overhead: !loose 171.2 ns
mpi.one_sided.overhead: !kept 250 ns
mpi.pack_bandwidth: !fitted 26.06 GB/s
mpi.pack_block: !loose 4.16 ns
mpi.reduction.bandwidth: !fitted 4.893 GB/s
mpi.send_overhead: !fitted 498.7 ns
nic.host_bandwidth: !fitted 31.63 GB/s
nic.host_latency: !fitted 265.1 ns
nic.latency: !fitted 536.9 ns
node.cache_bandwidth: !fitted 7.321 GB/s
node.copy_bandwidth: !fitted 7.061 GB/s
node.io_bandwidth: !fitted 22.53 GB/s
node.other_domain.bandwidth: !fitted 7.823 GB/s
switch.latency: !fitted 415.9 ns
