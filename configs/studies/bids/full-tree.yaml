about: a made-up bid of 128 nodes, with as many uplinks as nodes on each leaf
topology: {kind: fat-tree, down: [16, 8], up: [16], parallel: [4]}
routing: {algorithm: adaptive}
links: {bandwidth: 200 Gb/s, latency: !assumed 50 ns}
node: {cores: 8}
sources: {bid: a made-up quote}
cost: !bid {currency: EUR, switch: 14000, nic: 900, cable: 300}
power: {switch: 300 W, nic: 20 W}
