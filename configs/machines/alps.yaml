about: Alps at CSCS, 2,688 nodes of four GH200 with four Slingshot-11 NICs each
name: alps
extends: mpi/alps.yaml
sources:
  fitted: fitted to alps-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.44
ccl.accuracy.low: !checked 0.689
ccl.accuracy.median: !checked 0
ccl.accuracy.nodes: !checked 64
ccl.accuracy.of: !checked alps
ccl.accuracy.p90: !checked 0
ccl.accuracy.points: !checked 0
ccl.link_efficiency: !fitted 76.42%
ccl.ll.bandwidth: !fitted 6.956 GB/s
ccl.ll.latency: !loose 241.2 ns
ccl.ll.network_bandwidth: !fitted 0.7105 GB/s
ccl.ll.network_latency: !fitted 1980 ns
ccl.ll128.latency: !fitted 2745 ns
ccl.nic_efficiency: !fitted 90.01%
ccl.simple.bandwidth: !loose 114 GB/s
ccl.simple.latency: !fitted 5953 ns
ccl.simple.network_bandwidth: !loose 243.5 GB/s
ccl.simple.network_latency: !loose 1615 ns
