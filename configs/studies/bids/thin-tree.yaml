about: the same parts, with 26 nodes and 4 uplinks on each leaf
extends: full-tree.yaml
topology: {down: [26, 5], up: [4], parallel: [4], nodes: 128}
