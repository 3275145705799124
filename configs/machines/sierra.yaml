about: Sierra at LLNL, a Lassen of 4,320 nodes
extends: lassen
sources:
  cores: derived from Moody's 190,080 cores (MVAPICH User Group, 2018), at 44 a node
topology:
  down: !assumed [18, 16, 15]
  up: !assumed [9, 16]
  parallel: !assumed [1, 2]
  nodes: !cores 4320
