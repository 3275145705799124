about: Blue Gene/Q at LLNL, 24,576 nodes (393,216 cores)
extends: mira
topology:
  dims: !assumed [8, 12, 16, 8, 2]
  partitions: !assumed [4x4x4x4x2, 4x4x4x8x2, 4x4x8x8x2, 4x8x8x8x2, 8x8x8x8x2, 8x8x16x8x2, 8x12x16x8x2]
