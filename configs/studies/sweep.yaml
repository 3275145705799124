about: How many uplinks does a leaf of 16 nodes need, for a compact job and for a scattered one?
command: sweep
workload: halo3d:ranks=128,size=64KiB,iterations=2
on: example-fat-tree
ppn: 1
set:
  topology: {down: [16, 16], up: [16]}
  routing.algorithm: adaptive
vary:
  topology.up: ["[16]", "[8]", "[4]", "[2]"]
  allocation: [first, random]
