about: Frontier at OLCF, 9,856 nodes with four Slingshot-11 NICs each; its node and library are LUMI's
extends: lumi
sources:
  notes: public notes on Frontier's interconnect (Lockwood, and others; second-hand)
  olcf: OLCF's Frontier user guide
  cabinets: derived from the 77 cabinets of 128 nodes in OLCF's Frontier user guide
topology:
  groups: !cabinets 77
  switches_per_group: !notes 32
  links_per_group_pair: !notes 4
  switches_per_node: !notes 4
  nodes_per_group: !cabinets 128
  nodes: !olcf 9856
mpi: {nic: {policy: !olcf numa}}
