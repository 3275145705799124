about: a made-up three-level fat-tree of 512 nodes, to copy and change
topology: !assumed {kind: fat-tree, down: [8, 8, 8], up: [8, 8]}
routing: !assumed {algorithm: deterministic}
links: !assumed {bandwidth: 200 Gb/s, latency: 50 ns}
node: !assumed {cores: 8}
