about: a made-up 8 x 8 x 8 torus, to copy and change
topology: !assumed {kind: torus, dims: [8, 8, 8]}
routing: !assumed {algorithm: adaptive}
links: !assumed {bandwidth: 12.5 GB/s, latency: 20 ns}
node: !assumed {cores: 8}
