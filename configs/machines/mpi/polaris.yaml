about: Polaris at ALCF, 560 nodes of four A100 with two Slingshot-11 NICs each
name: polaris
extends: ../base/polaris.yaml
sources:
  fitted: fitted to more.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
accuracy.collectives: !checked true
accuracy.gpu: !checked true
accuracy.high: !checked 1.48
accuracy.low: !checked 0.824
accuracy.median: !checked 0.135
accuracy.nodes: !checked 8
accuracy.of: !checked polaris
accuracy.p90: !checked 0.332
accuracy.points: !checked 66
accuracy.ppn: !checked 4
gpu.copy_latency: !fitted 2.254e+04 ns
gpu.host_bandwidth: !fitted 16.04 GB/s
gpu.mapped_bandwidth: !fitted 0.478 GB/s
gpu.nic_latency: !fitted 2477 ns
mpi.collective.message_overhead: !loose 19.44 ns
mpi.control_overhead: !loose 220.2 ns
mpi.eager_overhead: !loose 158.4 ns
mpi.gpu.ipc_overhead: !loose 647.2 ns
mpi.gpu.reduction_overhead: !fitted 1.239e+05 ns
mpi.pack_bandwidth: !fitted 7.091 GB/s
mpi.reduction.bandwidth: !fitted 7.155 GB/s
nic.host_bandwidth: !fitted 27.22 GB/s
nic.host_latency: !fitted 1070 ns
nic.latency: !fitted 489.8 ns
node.other_domain.bandwidth: !fitted 4.578 GB/s
