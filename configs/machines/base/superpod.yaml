# What NVIDIA's SuperPODs share: units of 32 nodes, whose NIC k joins leaf k, under two further levels of InfiniBand.
sources:
  superpod: NVIDIA's DGX SuperPOD reference architectures
  quantum: NVIDIA's Quantum switches, with SHARP; InfiniBand's largest MTU and its headers
topology: !superpod {kind: fat-tree, rail_optimised: true, down: [32, 32, 8], up: [32, 32], parallel: [1, 8]}
routing: !assumed {algorithm: adaptive}
links: {latency: !assumed 50 ns}
packet: !quantum {payload: 4096 B, overhead: 30 B}
switch: !assumed {latency: 130 ns}
offload: {kind: !quantum switch, hop_latency: !assumed 100 ns}
node: {nics: !superpod 8, cores: !assumed 112, sockets: !assumed 2, numa_domains: !assumed 2}
gpu: {count: !superpod 8, switched: !superpod true}
mpi: !assumed {library: nccl}
accuracy: !assumed {of: superpod, low: 0.8, high: 2.5}  # under MPI, which was not measured
