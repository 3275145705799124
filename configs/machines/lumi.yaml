about: LUMI-G at CSC, 2,978 nodes with four Slingshot-11 NICs each
name: lumi
extends: base/lumi.yaml
sources:
  fitted: fitted to fit.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
accuracy.gpu: !checked true
accuracy.high: !checked 1.23
accuracy.low: !checked 0.861
accuracy.median: !checked 0.0932
accuracy.nodes: !checked 16
accuracy.of: !checked lumi
accuracy.p90: !checked 0.261
accuracy.points: !checked 194
gpu.mapped_bandwidth: !fitted 5.688 GB/s
gpu.mapped_latency: !fitted 740.3 ns
gpu.nic_latency: !fitted 426 ns
gpu.total_bandwidth: !fitted 25.68 GB/s
links.global.latency: !fitted 103.4 ns
mpi.buffer_bandwidth: !kept 15 GB/s
mpi.collective.message_overhead: !fitted 51.01 ns
mpi.collective.pack_setup: !fitted 317.1 ns
mpi.collective.registration_bandwidth: !fitted 67.75 GB/s
mpi.collective.work_buffer_bandwidth: !fitted 8.776 GB/s
mpi.eager_overhead: !fitted 145.7 ns
mpi.gpu.ipc_overhead: !fitted 1.36e+04 ns
mpi.gpu.reduction_overhead: !fitted 1.714e+04 ns
mpi.gpu.staging_buffer_bandwidth: !fitted 1.192 GB/s
mpi.local.buffer_bandwidth: !kept 15 GB/s
mpi.local.send_overhead: !loose 94.01 ns
mpi.one_sided.overhead: !kept 250 ns
mpi.pack_bandwidth: !fitted 27.83 GB/s
mpi.pack_block: !fitted 12.22 ns
mpi.receive_overhead: !fitted 188.3 ns
mpi.reduction.bandwidth: !fitted 4.696 GB/s
mpi.send_overhead: !fitted 684 ns
nic.fetch_latency: !loose 25.53 ns
nic.host_bandwidth: !fitted 32.06 GB/s
nic.host_latency: !fitted 227.9 ns
nic.latency: !fitted 513.6 ns
node.cache_bandwidth: !fitted 60 GB/s
node.copy_bandwidth: !fitted 60 GB/s
node.io_bandwidth: !fitted 22.33 GB/s
node.noise: !loose 0.4896 ns
node.other_domain.bandwidth: !fitted 7.965 GB/s
switch.latency: !fitted 403.6 ns
