about: a SuperPOD of 1,024 DGX A100, with NVSwitch and eight InfiniBand rails
name: dgx-a100
extends: base/dgx-a100.yaml
sources:
  fitted: fitted to dgx-a100-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.46
ccl.accuracy.low: !checked 0.704
ccl.accuracy.median: !checked 0
ccl.accuracy.nodes: !checked 2
ccl.accuracy.of: !checked dgx-a100
ccl.accuracy.p90: !checked 0
ccl.accuracy.points: !checked 0
ccl.kernel_overhead: !fitted 1.237e+04 ns
ccl.link_efficiency: !fitted 69.57%
ccl.ll.bandwidth: !fitted 9.077 GB/s
ccl.ll.latency: !fitted 522.8 ns
ccl.ll.network_latency: !fitted 5647 ns
ccl.ll128.latency: !fitted 2951 ns
ccl.ll128.network_latency: !fitted 8411 ns
ccl.nic_efficiency: !fitted 90.06%
ccl.p2p.latency: !loose 1.36e+04 ns
ccl.p2p.nic_efficiency: !fitted 82.96%
ccl.p2p.peer_overhead: !loose 4076 ns
ccl.proxy_overhead: !fitted 1349 ns
ccl.simple.bandwidth: !fitted 14.86 GB/s
ccl.simple.latency: !fitted 5967 ns
