about: LUMI-G at CSC, 2,978 nodes with four Slingshot-11 NICs each
name: lumi
extends: mpi/lumi.yaml
sources:
  fitted: fitted to fit.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.46
ccl.accuracy.low: !checked 0.494
ccl.accuracy.median: !checked 0.133
ccl.accuracy.nodes: !checked 8
ccl.accuracy.of: !checked lumi
ccl.accuracy.p90: !checked 1.09
ccl.accuracy.points: !checked 14
ccl.kernel_overhead: !fitted 8383 ns
ccl.ll.bandwidth: !fitted 7.213 GB/s
ccl.ll.latency: !fitted 3870 ns
ccl.ll.network_bandwidth: !loose 13.18 GB/s
ccl.ll.network_latency: !fitted 2122 ns
ccl.ll128.latency: !fitted 9838 ns
ccl.nic_efficiency: !fitted 48.36%
ccl.p2p.group_overhead: !fitted 1.724e+04 ns
ccl.p2p.latency: !fitted 1.553e+04 ns
ccl.p2p.nic_efficiency: !fitted 63.06%
ccl.p2p.peer_overhead: !fitted 4379 ns
ccl.proxy_overhead: !loose 178 ns
ccl.simple.bandwidth: !fitted 60.15 GB/s
ccl.simple.latency: !fitted 6401 ns
ccl.simple.network_latency: !loose 4118 ns
