about: Which of Open MPI's algorithms should broadcast and allreduce use?
command: tune collectives
on: example-fat-tree
mpi: openmpi4-ucx
nodes: [2, 3, 8]
ppn: 4
collectives: [bcast, allreduce]
sizes: [8, 4KiB, 256KiB]
emit: openmpi
o: rules.conf
