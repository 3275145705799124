about: Blue Gene/Q at LLNL, 98,304 nodes
extends: mira
topology:
  dims: !assumed [16, 16, 16, 12, 2]  # fits the published 1,572,864 cores and 31 hops
  partitions: !assumed [4x4x4x4x2, 4x4x4x8x2, 4x4x8x8x2, 4x8x8x8x2, 8x8x8x8x2, 8x16x8x8x2, 16x16x8x8x2,
                        16x16x16x8x2, 16x16x16x12x2]
