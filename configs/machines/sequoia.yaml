about: Blue Gene/Q at LLNL, 98,304 nodes
extends: mira
sources:
  llnl: "derived from 1,572,864 cores (Moody, Improving MVAPICH to Enable Science, MVAPICH User Group, 2018) and the ALCF talk's 31 hops"
topology:
  dims: !llnl [16, 16, 16, 12, 2]
  partitions: !assumed [4x4x4x4x2, 4x4x4x8x2, 4x4x8x8x2, 4x8x8x8x2, 8x8x8x8x2, 8x16x8x8x2, 16x16x8x8x2,
                        16x16x16x8x2, 16x16x16x12x2]
