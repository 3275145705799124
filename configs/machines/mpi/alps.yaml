about: Alps at CSCS, 2,688 nodes of four GH200 with four Slingshot-11 NICs each
name: alps
extends: ../base/alps.yaml
sources:
  fitted: fitted to more.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
  given: held fixed in the fit
accuracy.collectives: !checked true
accuracy.gpu: !checked true
accuracy.high: !checked 1.17
accuracy.low: !checked 0.83
accuracy.median: !checked 0.0915
accuracy.nodes: !checked 8
accuracy.of: !checked alps
accuracy.p90: !checked 0.252
accuracy.points: !checked 17
accuracy.ppn: !checked 4
gpu.mapped_latency: !loose 26.77 ns
gpu.nic_latency: !fitted 351 ns
links.efficiency: !fitted 98.72%
mpi.buffer_bandwidth: !kept 15 GB/s
mpi.collective.call_overhead: !loose 1.878 ns
mpi.collective.message_overhead: !loose 0.3608 ns
mpi.control_overhead: !fitted 5206 ns
mpi.eager_overhead: !fitted 1046 ns
mpi.local.buffer_bandwidth: !fitted 2.202 GB/s
mpi.one_sided.overhead: !kept 600 ns
mpi.pack_bandwidth: !fitted 7.08 GB/s
mpi.receive_overhead: !loose 114.8 ns
mpi.reduction.bandwidth: !fitted 2.145 GB/s
mpi.rendezvous.registration: !loose 255.3 ns
mpi.send_overhead: !loose 119.4 ns
nic.host_latency: !loose 396.9 ns
nic.latency: !fitted 894 ns
node.cache_bandwidth: !loose 70.28 GB/s
node.copy_bandwidth: !loose 24.7 GB/s
node.io_bandwidth: !fitted 26.46 GB/s
node.noise: !fitted 129.6 ns
node.other_socket.bandwidth: !fitted 5.608 GB/s
switch.latency: !given 350ns
