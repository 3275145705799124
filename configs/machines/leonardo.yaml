about: Leonardo's booster at CINECA, 3,456 nodes on an HDR InfiniBand dragonfly+
name: leonardo
extends: mpi/leonardo.yaml
sources:
  fitted: fitted to fit.csv, more.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.collectives: !checked true
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.2
ccl.accuracy.low: !checked 0.89
ccl.accuracy.median: !checked 0.102
ccl.accuracy.nodes: !checked 32
ccl.accuracy.of: !checked leonardo
ccl.accuracy.p90: !checked 0.21
ccl.accuracy.points: !checked 16
ccl.accuracy.ppn: !checked 4
ccl.kernel_overhead: !fitted 9721 ns
ccl.link_efficiency: !fitted 62.12%
ccl.ll.bandwidth: !fitted 9.858 GB/s
ccl.ll.latency: !fitted 974 ns
ccl.ll.network_bandwidth: !fitted 4.795 GB/s
ccl.ll.network_latency: !fitted 2690 ns
ccl.ll128.bandwidth: !loose 43.5 GB/s
ccl.ll128.latency: !fitted 9647 ns
ccl.ll128.network_latency: !fitted 1.099e+04 ns
ccl.nic_efficiency: !fitted 100%
ccl.p2p.group_overhead: !fitted 4982 ns
ccl.p2p.latency: !fitted 8640 ns
ccl.p2p.peer_overhead: !fitted 1454 ns
ccl.proxy_overhead: !fitted 266.8 ns
ccl.simple.bandwidth: !fitted 50.97 GB/s
ccl.simple.latency: !fitted 1.123e+04 ns
