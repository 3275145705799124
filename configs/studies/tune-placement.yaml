about: Which ranks of a halo exchange should share a node?
command: tune placement
workload: halo3d:ranks=512,size=16KiB,iterations=1
on: example-dragonfly
mpi: cray-mpich-cxi
ppn: 8
o: MPICH_RANK_ORDER
