about: LUMI-G at CSC, 2,978 nodes with four Slingshot-11 NICs each
extends: frontier
sources:
  guide: the LUMI user guide's page on the network
  derived: derived from the LUMI user guide's 276 TB/s of global bandwidth
topology:
  groups: !guide 24
  switches_per_group: !guide 32
  links_per_group_pair: !derived 20
  nodes_per_group: !guide [124, 124, 124, 124, 124, 124, 124, 124, 124, 124, 124, 124,
                           124, 124, 124, 124, 124, 124, 124, 124, 124, 124, 124, 126]
  nodes: !guide 2978
mpi: {nic: {policy: !assumed block}}  # the library's default
