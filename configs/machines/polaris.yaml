about: Polaris at ALCF, 560 nodes of four A100 with two Slingshot-11 NICs each
name: polaris
extends: mpi/polaris.yaml
sources:
  fitted: fitted to polaris-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.collectives: !checked true
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.18
ccl.accuracy.low: !checked 0.734
ccl.accuracy.median: !checked 0.136
ccl.accuracy.nodes: !checked 8
ccl.accuracy.of: !checked polaris
ccl.accuracy.p90: !checked 0.382
ccl.accuracy.points: !checked 13
ccl.accuracy.ppn: !checked 4
ccl.kernel_overhead: !fitted 8426 ns
ccl.ll.bandwidth: !fitted 2.829 GB/s
ccl.ll.latency: !loose 265.1 ns
ccl.ll.network_bandwidth: !fitted 2.552 GB/s
ccl.ll.network_latency: !loose 1000 ns
ccl.nic_efficiency: !fitted 71.15%
ccl.p2p.latency: !loose 8673 ns
ccl.p2p.nic_efficiency: !fitted 39.72%
ccl.p2p.peer_overhead: !fitted 3903 ns
ccl.proxy_overhead: !fitted 1586 ns
ccl.simple.bandwidth: !fitted 48.39 GB/s
ccl.simple.latency: !fitted 1.729e+04 ns
