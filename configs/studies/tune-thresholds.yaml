about: Does a pipelined sweep, whose messages are just over Cray MPICH's eager limit, gain from a higher one?
command: tune thresholds
workload: wavefront:ranks=64,size=24KiB,compute=20us
on: frontier
ppn: 1
