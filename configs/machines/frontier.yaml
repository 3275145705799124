about: Frontier at OLCF, 9,856 nodes with four Slingshot-11 NICs each
sources:
  notes: public notes on Frontier's interconnect (Lockwood, and others; second-hand)
  olcf: OLCF's Frontier user guide
  cabinets: derived from the 77 cabinets of 128 nodes in OLCF's Frontier user guide
  hpe: HPE's Slingshot Host Software documentation
  rosetta: De Sensi et al., An In-Depth Analysis of the Slingshot Interconnect, SC20 (second-hand)
  cables: derived from published cable lengths (second-hand), at 5 ns a metre
topology:
  kind: !notes dragonfly
  groups: !cabinets 77
  switches_per_group: !notes 32
  nics_per_switch: !notes 16
  links_per_group_pair: !notes 4
  switches_per_node: !notes 4
  nodes: !olcf 9856
routing:
  algorithm: !assumed progressive
  ordered: !hpe per-flow
  flow_gap: !assumed 3 us
links:
  bandwidth: !hpe 200 Gb/s
  latency: !cables 10 ns
  global: {latency: !cables 100 ns}
switch: {latency: !rosetta 350 ns, buffer: !assumed 64 KiB}
packet: {payload: !hpe 2 KiB, overhead: !hpe 64 B}
congestion_control: {kind: !hpe endpoint, threshold: !assumed 32 KiB}
traffic:
  default: !hpe best-effort
  classes: !assumed  # HPE documents these four, but not their priorities or shares
    low-latency: {priority: 3, share: 10%}
    dedicated-access: {priority: 2, share: 10%}
    best-effort: {priority: 1, share: 20%}
    bulk-data: {priority: 0, share: 20%}
node:
  cores: !assumed 64
  nics: !notes 4
  numa_domains: !assumed 4
  flops: !assumed 10 G/s
  latency: !assumed 200 ns
  copy_bandwidth: !assumed 15 GB/s
  memory_bandwidth: !assumed 100 GB/s
nic: !assumed {latency: 650 ns, message_rate: 50 M/s}
gpu: !assumed {count: 8, peer_bandwidth: 50 GB/s, host_bandwidth: 36 GB/s}
mpi: {library: !assumed cray-mpich-cxi, nic: {policy: !olcf numa}}
