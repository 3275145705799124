about: one Blue Gene/Q midplane, the smallest full 5-D torus (512 nodes)
extends: mira
sources:
  alcf: Scullin, Multi-Node Communication on Blue Gene/Q, ALCF workshop, 2018
topology:
  dims: !alcf [4, 4, 4, 4, 2]
  partitions: !alcf [4x4x4x4x2]
