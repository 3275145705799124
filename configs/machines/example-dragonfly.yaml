# Not a real machine: every value is assumed.
about: a made-up dragonfly of 544 nodes, to copy and change
topology: {kind: dragonfly, groups: 17, switches_per_group: 8, nics_per_switch: 4, links_per_group_pair: 2}
routing: {algorithm: adaptive}
links:
  bandwidth: 200 Gb/s
  latency: 20 ns
  global: {latency: 150 ns}
node: {cores: 8}
