about: a made-up dragonfly of 544 nodes, to copy and change
topology: !assumed {kind: dragonfly, groups: 17, switches_per_group: 8, nics_per_switch: 4, links_per_group_pair: 2}
routing: !assumed {algorithm: adaptive}
links: !assumed
  bandwidth: 200 Gb/s
  latency: 20 ns
  global: {latency: 150 ns}
node: !assumed {cores: 8}
