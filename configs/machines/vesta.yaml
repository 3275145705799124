about: Blue Gene/Q at ALCF, 2,048 nodes, with partitions from 32
extends: mira
sources:
  alcf: Scullin, Multi-Node Communication on Blue Gene/Q, ALCF workshop, 2018
  blocks: the ALCF talk's shapes; below a midplane only dimensions of length 4 wrap, as in IBM's block generator
topology:
  dims: !alcf [4, 4, 8, 8, 2]
  partitions: !blocks [2mx2mx2mx2mx2, 2mx2mx4x2mx2, 2mx2mx4x4x2, 4x2mx4x4x2, 4x4x4x4x2,
                       4x4x4x8x2, 4x4x8x4x2, 4x4x8x8x2]
