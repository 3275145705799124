# Not a real machine: every value is assumed.
about: a made-up three-level fat-tree of 512 nodes, to copy and change
topology: {kind: fat-tree, down: [8, 8, 8], up: [8, 8]}
routing: {algorithm: deterministic}
links: {bandwidth: 200 Gb/s, latency: 50 ns}
node: {cores: 8}
