about: Spock at OLCF, 36 nodes with one Slingshot-10 NIC each
extends: archer2
sources:
  olcf: OLCF's Spock quick-start guide (12.5 GB/s a node)
topology: !assumed {groups: 1, switches_per_group: 3, links_per_switch_pair: 4, switches_per_node: 1, nodes: 36}
links:
  host: {bandwidth: !olcf 100 Gb/s}
node: {cores: !assumed 64, nics: !assumed 1, memory_bandwidth: !assumed 100 GB/s}
gpu: !assumed {count: 4, peer_bandwidth: 46 GB/s, host_bandwidth: 32 GB/s}
