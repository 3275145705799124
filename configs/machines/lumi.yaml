about: LUMI-G at CSC, 2,978 nodes with four Slingshot-11 NICs each
name: lumi
extends: mpi/lumi.yaml
sources:
  fitted: fitted to fit.csv, more.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.collectives: !checked true
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.53
ccl.accuracy.low: !checked 0.58
ccl.accuracy.median: !checked 0.0861
ccl.accuracy.nodes: !checked 32
ccl.accuracy.of: !checked lumi
ccl.accuracy.p90: !checked 0.78
ccl.accuracy.points: !checked 16
ccl.accuracy.ppn: !checked 8
ccl.kernel_overhead: !fitted 8214 ns
ccl.link_efficiency: !fitted 100%
ccl.ll.latency: !fitted 3881 ns
ccl.ll.network_bandwidth: !fitted 6.881 GB/s
ccl.ll.network_latency: !fitted 1947 ns
ccl.ll128.latency: !fitted 1.029e+04 ns
ccl.p2p.group_overhead: !fitted 1.741e+04 ns
ccl.p2p.latency: !fitted 1.551e+04 ns
ccl.p2p.nic_efficiency: !fitted 66.27%
ccl.p2p.peer_overhead: !fitted 4372 ns
ccl.proxy_overhead: !loose 190.4 ns
ccl.simple.latency: !fitted 7554 ns
ccl.simple.network_latency: !loose 4000 ns
