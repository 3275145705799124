about: Leonardo's booster at CINECA, 3,456 nodes on an HDR InfiniBand dragonfly+
name: leonardo
extends: mpi/leonardo.yaml
sources:
  fitted: fitted to fit.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.23
ccl.accuracy.low: !checked 0.861
ccl.accuracy.median: !checked 0.114
ccl.accuracy.nodes: !checked 16
ccl.accuracy.of: !checked leonardo
ccl.accuracy.p90: !checked 0.21
ccl.accuracy.points: !checked 14
ccl.kernel_overhead: !fitted 1.096e+04 ns
ccl.link_efficiency: !fitted 60.39%
ccl.ll.bandwidth: !fitted 7.974 GB/s
ccl.ll.latency: !fitted 919.7 ns
ccl.ll.network_bandwidth: !fitted 6.733 GB/s
ccl.ll.network_latency: !fitted 1932 ns
ccl.ll128.bandwidth: !loose 36.49 GB/s
ccl.ll128.latency: !fitted 9368 ns
ccl.ll128.network_bandwidth: !loose 47.08 GB/s
ccl.ll128.network_latency: !fitted 8596 ns
ccl.nic_efficiency: !fitted 100%
ccl.p2p.peer_overhead: !fitted 1406 ns
ccl.simple.bandwidth: !fitted 59.18 GB/s
ccl.simple.latency: !fitted 1.268e+04 ns
