about: a made-up two-level NDR InfiniBand tree of 512 nodes, with reductions in its switches
sources:
  quantum: NVIDIA's Quantum-2 switch, of 64 ports at 400 Gb/s with SHARP; InfiniBand's largest MTU and its headers
topology: !assumed {kind: fat-tree, down: [32, 16], up: [32], parallel: [4]}
# Static forwarding tables, as the standard has them. `--set routing.algorithm=adaptive` is for a site that turns that on.
routing: !assumed {algorithm: deterministic}
links:
  bandwidth: !quantum 400 Gb/s
  latency: !assumed 50 ns
packet: !quantum {payload: 4096 B, overhead: 30 B}
switch: !assumed {latency: 130 ns}
offload:
  kind: !quantum switch
  hop_latency: !assumed 100 ns
# Service levels. `--set congestion_control.kind=infiniband` turns on what most sites leave off.
traffic: !assumed {default: sl0, classes: {sl0: {share: 25%}, sl1: {priority: 1}}}
node: !assumed {cores: 8}
mpi: !assumed
  library: openmpi-ucx
  collectives: {barrier: offload}
