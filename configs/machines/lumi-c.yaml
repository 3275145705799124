about: LUMI-C at CSC, 2,048 nodes with one Slingshot-11 NIC each; its network and library are LUMI-G's
extends: lumi
sources:
  guide: the LUMI user guide's page on the network
  derived: derived from the LUMI user guide's 22.4 TB/s of global bandwidth
topology:
  groups: !guide 8
  switches_per_group: !guide 16
  links_per_group_pair: !derived 16
  links_per_switch_pair: !assumed 2
  switches_per_node: !guide 1
  nodes_per_group: !guide 256
  nodes: !guide 2048
node: {nics: !guide 1, cores: !assumed 128, sockets: !assumed 2, numa_domains: !assumed 8,
       cache: !assumed 4 MiB, memory_bandwidth: !assumed 160 GB/s}
gpu: {count: !guide 0}
