# Not a real machine: every value is assumed.
about: a made-up 8 x 8 x 8 torus, to copy and change
topology: {kind: torus, dims: [8, 8, 8]}
routing: {algorithm: adaptive}
links: {bandwidth: 12.5 GB/s, latency: 20 ns}
node: {cores: 8}
