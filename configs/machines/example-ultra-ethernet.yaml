about: a made-up two-level Ultra Ethernet tree of 512 nodes at 400 Gb/s, with spraying, trimming and NSCC
sources:
  htsim: the defaults of Ultra Ethernet's reference simulator, uet-htsim
topology: !assumed {kind: fat-tree, down: [32, 16], up: [32], parallel: [4]}
routing: !htsim {algorithm: spray, entropies: 64, balance: mixed}
links: !assumed {bandwidth: 400 Gb/s, latency: 50 ns}
packet: !htsim {payload: 4086 B, overhead: 64 B}
switch: !assumed {latency: 600 ns}
flow_control: !htsim {kind: trim}
congestion_control: !htsim {kind: nscc}
node: !assumed {cores: 8}
mpi: !assumed {library: openmpi-ucx}
