about: a made-up two-level RoCE tree of 512 nodes at 400 Gb/s, with ECMP, PFC and DCQCN
sources:
  roce: RoCEv2's largest MTU, with the headers of Ethernet, IP, UDP and InfiniBand, the checksums, the preamble and the gap
  hpcc: the simulator of HPCC (Li et al., 2019), whose marking grows with the link's rate
  dcqcn: the simulator of DCQCN's authors (Zhu et al., 2015)
  nvidia: NVIDIA's documented DCQCN parameters
topology: !assumed {kind: fat-tree, down: [32, 16], up: [32], parallel: [4]}
routing: !assumed {algorithm: ecmp}
links: !assumed {bandwidth: 400 Gb/s, latency: 50 ns}
packet: !roce {payload: 4096 B, overhead: 82 B}
switch: !assumed {latency: 600 ns}
flow_control: !hpcc {kind: pfc, shared_buffer: 32 MiB, pause_share: 12.5%}
congestion_control:
  kind: !hpcc dcqcn
  notification_gap: !nvidia 4 us
  recovery_period: !dcqcn 60 us
  fast_steps: !dcqcn 5
node: !assumed {cores: 8}
mpi: !assumed {library: openmpi-ucx}
