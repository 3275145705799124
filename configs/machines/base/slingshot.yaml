# What HPE's Slingshot machines share.
sources:
  hpe: HPE's Slingshot Host Software documentation
  rosetta: De Sensi et al., An In-Depth Analysis of the Slingshot Interconnect, SC20 (second-hand)
  cables: derived from published cable lengths (second-hand), at 5 ns a metre
  notes: public notes on Frontier's interconnect (Lockwood, and others; second-hand)
topology: !notes {kind: dragonfly, nics_per_switch: 16}
routing:
  algorithm: !assumed progressive
  ordered: !hpe per-flow
  flow_gap: !assumed 3 us
links:
  bandwidth: !hpe 200 Gb/s
  latency: !cables 10 ns
  global: {latency: !cables 100 ns}
switch: {latency: !rosetta 350 ns}
packet: {payload: !hpe 2 KiB, overhead: !hpe 64 B}
congestion_control: {kind: !hpe endpoint, threshold: !assumed 32 KiB}
traffic:
  default: !hpe best-effort
  classes: !assumed  # HPE documents these four, but not their priorities or shares
    low-latency: {priority: 3, share: 10%}
    dedicated-access: {priority: 2, share: 10%}
    best-effort: {priority: 1, share: 20%}
    bulk-data: {priority: 0, share: 20%}
node: !assumed {flops: 10 G/s, latency: 200 ns, copy_bandwidth: 15 GB/s, memory_bandwidth: 100 GB/s}
