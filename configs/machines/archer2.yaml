about: ARCHER2 at EPCC, 5,860 nodes with two Slingshot-10 NICs each
name: archer2
extends: base/archer2.yaml
sources:
  fitted: fitted to archer2.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
  given: held fixed in the fit
accuracy.collectives: !checked true
accuracy.gpu: !checked false
accuracy.high: !checked 1.69
accuracy.low: !checked 0.838
accuracy.median: !checked 0.111
accuracy.nodes: !checked 32
accuracy.of: !checked archer2
accuracy.p90: !checked 0.443
accuracy.points: !checked 99
accuracy.ppn: !checked 128
mpi.buffer_bandwidth: !fitted 12.36 GB/s
mpi.collective.message_overhead: !loose 5.68 ns
mpi.collective.shared_read_overhead: !fitted 178.4 ns
mpi.control_overhead: !fitted 403 ns
mpi.local.buffer_bandwidth: !fitted 7.247 GB/s
mpi.local.eager_limit: !fitted 8192
mpi.local.poll_overhead: !fitted 11.45 ns
mpi.local.receive_overhead: !loose 20.14 ns
mpi.local.send_overhead: !loose 49.05 ns
mpi.one_sided.overhead: !kept 150 ns
mpi.pack_bandwidth: !fitted 1.51 GB/s
mpi.pack_block: !fitted 9.91 ns
mpi.rendezvous.registration: !fitted 5525 ns
mpi.send_overhead: !loose 216.3 ns
nic.dma_bandwidth: !fitted 11.85 GB/s
nic.fetch_latency: !fitted 586.7 ns
nic.latency: !loose 561.1 ns
nic.message_rate: !fitted 4.272 M/s
node.cache_bandwidth: !loose 99.94 GB/s
node.copy_bandwidth: !fitted 39.51 GB/s
node.domain_bandwidth: !fitted 47.47 GB/s
node.memory_bandwidth: !given 160GB/s
node.other_domain.bandwidth: !fitted 40.22 GB/s
node.other_domain.latency: !fitted 592.7 ns
node.other_socket.latency: !fitted 1032 ns
node.same_cache.bandwidth: !fitted 38.65 GB/s
node.same_cache.latency: !fitted 218.2 ns
node.socket_bandwidth: !fitted 63.9 GB/s
switch.latency: !fitted 334.5 ns
