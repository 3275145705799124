about: a SuperPOD of 1,024 DGX A100, with NVSwitch and eight InfiniBand rails
name: dgx-a100
extends: base/dgx-a100.yaml
sources:
  fitted: fitted to dgx-a100-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.collectives: !checked true
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.48
ccl.accuracy.low: !checked 0.712
ccl.accuracy.median: !checked 0
ccl.accuracy.nodes: !checked 2
ccl.accuracy.of: !checked dgx-a100
ccl.accuracy.p90: !checked 0
ccl.accuracy.points: !checked 0
ccl.accuracy.ppn: !checked 8
ccl.kernel_overhead: !fitted 9141 ns
ccl.link_efficiency: !fitted 69.35%
ccl.ll.bandwidth: !fitted 9.1 GB/s
ccl.ll.latency: !fitted 838.7 ns
ccl.ll.network_latency: !fitted 4734 ns
ccl.ll128.latency: !fitted 3292 ns
ccl.ll128.network_latency: !fitted 6928 ns
ccl.nic_efficiency: !fitted 90.2%
ccl.p2p.group_overhead: !fitted 3977 ns
ccl.p2p.latency: !fitted 2.98e+04 ns
ccl.p2p.nic_efficiency: !fitted 82.18%
ccl.proxy_overhead: !fitted 1621 ns
ccl.simple.bandwidth: !fitted 13.98 GB/s
ccl.simple.latency: !fitted 5467 ns
