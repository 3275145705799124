about: a SuperPOD of 1,024 DGX B200, with NVSwitch and eight InfiniBand rails
name: dgx-b200
extends: base/dgx-b200.yaml
sources:
  fitted: fitted to dgx-b200-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.43
ccl.accuracy.low: !checked 0.71
ccl.accuracy.median: !checked 0
ccl.accuracy.nodes: !checked 1
ccl.accuracy.of: !checked dgx-b200
ccl.accuracy.p90: !checked 0
ccl.accuracy.points: !checked 0
ccl.kernel_overhead: !fitted 1.094e+04 ns
ccl.link_efficiency: !fitted 71.25%
ccl.ll.bandwidth: !fitted 14.08 GB/s
ccl.ll.latency: !fitted 921.6 ns
ccl.ll128.bandwidth: !loose 6.966 GB/s
ccl.ll128.latency: !loose 3220 ns
ccl.nvls.efficiency: !fitted 54.62%
ccl.nvls.latency: !fitted 3.75e+04 ns
ccl.simple.bandwidth: !fitted 33.1 GB/s
