about: Leonardo's booster at CINECA, 3,456 nodes on an HDR InfiniBand dragonfly+
name: leonardo
extends: mpi/leonardo.yaml
sources:
  fitted: fitted to fit.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.2
ccl.accuracy.low: !checked 0.844
ccl.accuracy.median: !checked 0.117
ccl.accuracy.nodes: !checked 16
ccl.accuracy.of: !checked leonardo
ccl.accuracy.p90: !checked 0.228
ccl.accuracy.points: !checked 14
ccl.kernel_overhead: !fitted 9715 ns
ccl.link_efficiency: !fitted 62.48%
ccl.ll.bandwidth: !fitted 9.803 GB/s
ccl.ll.latency: !fitted 974.9 ns
ccl.ll.network_bandwidth: !fitted 4.805 GB/s
ccl.ll.network_latency: !fitted 2689 ns
ccl.ll128.bandwidth: !loose 40.98 GB/s
ccl.ll128.latency: !fitted 9656 ns
ccl.ll128.network_latency: !fitted 1.09e+04 ns
ccl.nic_efficiency: !fitted 100%
ccl.p2p.group_overhead: !fitted 4985 ns
ccl.p2p.latency: !fitted 8644 ns
ccl.p2p.peer_overhead: !fitted 1454 ns
ccl.proxy_overhead: !fitted 270.2 ns
ccl.simple.bandwidth: !fitted 51.45 GB/s
ccl.simple.latency: !fitted 1.126e+04 ns
