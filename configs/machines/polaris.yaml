about: Polaris at ALCF, 560 nodes of four A100 with two Slingshot-11 NICs each
name: polaris
extends: mpi/polaris.yaml
sources:
  fitted: fitted to polaris-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.16
ccl.accuracy.low: !checked 0.73
ccl.accuracy.median: !checked 0.12
ccl.accuracy.nodes: !checked 8
ccl.accuracy.of: !checked polaris
ccl.accuracy.p90: !checked 0.399
ccl.accuracy.points: !checked 13
ccl.kernel_overhead: !fitted 8362 ns
ccl.ll.latency: !fitted 568.1 ns
ccl.ll.network_bandwidth: !fitted 1.405 GB/s
ccl.ll.network_latency: !fitted 1504 ns
ccl.ll128.bandwidth: !loose 15.98 GB/s
ccl.ll128.network_latency: !fitted 5.659e+04 ns
ccl.nic_efficiency: !fitted 71.43%
ccl.p2p.nic_efficiency: !fitted 39.9%
ccl.p2p.peer_overhead: !fitted 3656 ns
ccl.proxy_overhead: !fitted 698.1 ns
ccl.simple.bandwidth: !fitted 26.35 GB/s
ccl.simple.latency: !fitted 1.441e+04 ns
