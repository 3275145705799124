about: a SuperPOD of 32 GB200 NVL72 racks, each of 18 hosts that NVLink joins, with four InfiniBand rails
name: gb200-nvl72
extends: base/gb200-nvl72.yaml
sources:
  fitted: fitted to gb200-nvl72-nccl.yaml
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
ccl.accuracy.collectives: !checked true
ccl.accuracy.gpu: !checked true
ccl.accuracy.high: !checked 1.43
ccl.accuracy.low: !checked 0.733
ccl.accuracy.median: !checked 0
ccl.accuracy.nodes: !checked 16
ccl.accuracy.of: !checked gb200-nvl72
ccl.accuracy.p90: !checked 0
ccl.accuracy.points: !checked 0
ccl.accuracy.ppn: !checked 4
ccl.link_efficiency: !fitted 70.07%
ccl.ll.bandwidth: !fitted 8.284 GB/s
ccl.ll.latency: !fitted 1035 ns
ccl.nvls.efficiency: !fitted 50.5%
ccl.p2p.group_overhead: !fitted 1586 ns
ccl.simple.bandwidth: !fitted 37.98 GB/s
ccl.simple.latency: !fitted 5100 ns
