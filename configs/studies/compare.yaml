about: Which of three bids suits a site that runs halo exchanges and FFTs?
command: compare
workloads:
  - halo3d:ranks=16,size=64KiB,iterations=2,compute=20us
  - fft:ranks=16,size=64KiB,iterations=2,compute=20us
weights: [3, 1]
on: [bids/full-tree.yaml, bids/thin-tree.yaml, bids/dragonfly.yaml]
ppn: 1
