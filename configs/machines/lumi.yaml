about: LUMI-G at CSC, 2,978 nodes with four Slingshot-11 NICs each
name: lumi
extends: mpi/lumi.yaml
sources:
  fitted: fitted to fit.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.65
ccl.accuracy.low: !checked 0.703
ccl.accuracy.median: !checked 0.15
ccl.accuracy.nodes: !checked 8
ccl.accuracy.of: !checked lumi
ccl.accuracy.p90: !checked 0.424
ccl.accuracy.points: !checked 14
ccl.kernel_overhead: !fitted 1.326e+04 ns
ccl.link_efficiency: !fitted 54.1%
ccl.ll.bandwidth: !fitted 15.67 GB/s
ccl.ll.latency: !fitted 3539 ns
ccl.ll.network_bandwidth: !loose 5.699 GB/s
ccl.ll128.bandwidth: !loose 11.08 GB/s
ccl.ll128.latency: !fitted 6496 ns
ccl.ll128.network_latency: !fitted 9159 ns
ccl.p2p.latency: !fitted 1.21e+04 ns
ccl.p2p.nic_efficiency: !fitted 72.21%
ccl.p2p.peer_overhead: !fitted 4738 ns
ccl.proxy_overhead: !loose 290.5 ns
ccl.simple.latency: !fitted 7167 ns
