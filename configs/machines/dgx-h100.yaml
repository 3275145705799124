about: a SuperPOD of 1,024 DGX H100, with NVSwitch and eight InfiniBand rails
name: dgx-h100
extends: base/dgx-h100.yaml
sources:
  fitted: fitted to dgx-h100-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.collectives: !checked true
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.43
ccl.accuracy.low: !checked 0.723
ccl.accuracy.median: !checked 0
ccl.accuracy.nodes: !checked 2
ccl.accuracy.of: !checked dgx-h100
ccl.accuracy.p90: !checked 0
ccl.accuracy.points: !checked 0
ccl.accuracy.ppn: !checked 8
ccl.kernel_overhead: !fitted 5324 ns
ccl.link_efficiency: !fitted 76.65%
ccl.ll.bandwidth: !fitted 14.47 GB/s
ccl.ll.latency: !fitted 705 ns
ccl.ll128.latency: !fitted 2442 ns
ccl.nvls.latency: !fitted 2.513e+04 ns
ccl.p2p.channel_bandwidth: !fitted 20.31 GB/s
ccl.p2p.group_overhead: !fitted 2100 ns
ccl.p2p.nic_efficiency: !fitted 95.65%
ccl.simple.bandwidth: !fitted 30.09 GB/s
ccl.simple.latency: !fitted 4589 ns
ccl.simple.network_bandwidth: !loose 233.1 GB/s
