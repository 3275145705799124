about: a SuperPOD of 1,024 DGX B200, with NVSwitch and eight InfiniBand rails
name: dgx-b200
extends: base/dgx-b200.yaml
sources:
  fitted: fitted to dgx-b200-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
  given: held fixed in the fit
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.45
ccl.accuracy.low: !checked 0.727
ccl.accuracy.median: !checked 0
ccl.accuracy.nodes: !checked 1
ccl.accuracy.of: !checked dgx-b200
ccl.accuracy.p90: !checked 0
ccl.accuracy.points: !checked 0
ccl.kernel_overhead: !fitted 8403 ns
ccl.link_efficiency: !fitted 70.75%
ccl.ll.latency: !fitted 1151 ns
ccl.ll128.bandwidth: !given 20GB/s
ccl.ll128.latency: !fitted 9443 ns
ccl.nvls.efficiency: !fitted 54.48%
ccl.nvls.latency: !fitted 4.016e+04 ns
ccl.p2p.group_overhead: !fitted 3132 ns
ccl.simple.bandwidth: !fitted 34.46 GB/s
