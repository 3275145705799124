about: Quartz at LLNL, 2,688 nodes on an Omni-Path tree, tapered 2:1
name: quartz
extends: base/quartz.yaml
sources:
  fitted: fitted to more.csv
  loose: fitted too, but the measurements could not determine it on its own
  kept: as in the base, where it follows a value that was fitted
  checked: from the errors of its predictions
accuracy.collectives: !checked true
accuracy.gpu: !checked false
accuracy.high: !checked 1.55
accuracy.low: !checked 0.782
accuracy.median: !checked 0.248
accuracy.nodes: !checked 4
accuracy.of: !checked quartz
accuracy.p90: !checked 0.354
accuracy.points: !checked 15
accuracy.ppn: !checked 16
mpi.buffer_bandwidth: !loose 60 GB/s
mpi.collective.message_overhead: !fitted 1012 ns
mpi.local.buffer_bandwidth: !loose 20.74 GB/s
mpi.pack_bandwidth: !fitted 3.675 GB/s
mpi.pack_block: !fitted 25.53 ns
mpi.rules.alltoall: !fitted [pairwise if outermost and not non-blocking and not on-gpu and ranks > 8 and ranks < 32 and nodes > 2 and nodes < 8 and ppn > 2 and ppn < 8 and bytes > 2048 and bytes <= 32768, bruck if ranks >= 8 and bytes <= 256, scattered if bytes <= 32 KiB, pairwise]
nic.dma_bandwidth: !loose 10.95 GB/s
