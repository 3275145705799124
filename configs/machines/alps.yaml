about: Alps at CSCS, 2,688 nodes of four GH200 with four Slingshot-11 NICs each
name: alps
extends: mpi/alps.yaml
sources:
  fitted: fitted to alps-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.collectives: !checked true
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.46
ccl.accuracy.low: !checked 0.684
ccl.accuracy.median: !checked 0
ccl.accuracy.nodes: !checked 64
ccl.accuracy.of: !checked alps
ccl.accuracy.p90: !checked 0
ccl.accuracy.points: !checked 0
ccl.accuracy.ppn: !checked 4
ccl.kernel_overhead: !fitted 6548 ns
ccl.link_efficiency: !fitted 76.38%
ccl.ll.bandwidth: !fitted 6.812 GB/s
ccl.ll.latency: !loose 329.2 ns
ccl.ll.network_bandwidth: !fitted 0.6807 GB/s
ccl.ll.network_latency: !fitted 2079 ns
ccl.ll128.latency: !fitted 2833 ns
ccl.nic_efficiency: !fitted 90.09%
ccl.simple.bandwidth: !loose 60 GB/s
ccl.simple.network_bandwidth: !loose 288.6 GB/s
ccl.simple.network_latency: !loose 4000 ns
