about: a SuperPOD of 1,024 DGX B200, with NVSwitch and eight InfiniBand rails
name: dgx-b200
extends: base/dgx-b200.yaml
sources:
  fitted: fitted to dgx-b200-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
  given: held fixed in the fit
ccl.accuracy.collectives: !checked true
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.44
ccl.accuracy.low: !checked 0.716
ccl.accuracy.median: !checked 0
ccl.accuracy.nodes: !checked 1
ccl.accuracy.of: !checked dgx-b200
ccl.accuracy.p90: !checked 0
ccl.accuracy.points: !checked 0
ccl.accuracy.ppn: !checked 8
ccl.kernel_overhead: !fitted 8623 ns
ccl.link_efficiency: !fitted 68.8%
ccl.ll.bandwidth: !fitted 12.98 GB/s
ccl.ll.latency: !fitted 1125 ns
ccl.ll128.bandwidth: !given 20GB/s
ccl.ll128.latency: !given 2442ns
ccl.nvls.efficiency: !fitted 54.43%
ccl.nvls.latency: !fitted 3.998e+04 ns
ccl.p2p.group_overhead: !fitted 2912 ns
ccl.simple.bandwidth: !fitted 34.85 GB/s
