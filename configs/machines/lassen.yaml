about: Lassen at LLNL, a Sierra of 684 nodes
extends: sierra
sources:
  cores: derived from 30,096 cores (Moody, Improving MVAPICH to Enable Science, MVAPICH User Group, 2018), at 44 a node
topology:
  down: !assumed [18, 13, 3]
  up: !assumed [9, 12]
  parallel: !assumed [1, 12]
  nodes: !cores 684
