about: Alps at CSCS, 2,688 nodes of four GH200 with four Slingshot-11 NICs each
name: alps
extends: mpi/alps.yaml
sources:
  fitted: fitted to alps-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.45
ccl.accuracy.low: !checked 0.682
ccl.accuracy.median: !checked 0
ccl.accuracy.nodes: !checked 64
ccl.accuracy.of: !checked alps
ccl.accuracy.p90: !checked 0
ccl.accuracy.points: !checked 0
ccl.kernel_overhead: !fitted 5852 ns
ccl.link_efficiency: !fitted 76.28%
ccl.ll.bandwidth: !fitted 6.708 GB/s
ccl.ll.latency: !loose 432.7 ns
ccl.ll.network_bandwidth: !fitted 0.7 GB/s
ccl.ll.network_latency: !fitted 2076 ns
ccl.ll128.bandwidth: !fitted 9.862 GB/s
ccl.ll128.network_latency: !fitted 3.796e+04 ns
ccl.nic_efficiency: !fitted 92.58%
ccl.proxy_overhead: !fitted 575.3 ns
ccl.simple.bandwidth: !fitted 15.38 GB/s
ccl.simple.latency: !fitted 1677 ns
