about: a made-up cluster of 16 DGX H100 on InfiniBand, with four nodes to a leaf of each rail and half as many uplinks
name: infiniband
extends: dgx-h100
topology: !assumed {down: [4, 32], up: [2], parallel: [1]}
