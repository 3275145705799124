about: Spock at OLCF, 36 nodes with one Slingshot-10 NIC each; its network and library are ARCHER2's
extends: archer2
sources:
  olcf: OLCF's Spock quick-start guide (12.5 GB/s a node)
  talk: HPE's talk on Cray MPICH for OLCF's Spock, 2021
topology: !assumed
  {groups: 1, switches_per_group: 3, links_per_switch_pair: 4, links_per_group_pair: 4, switches_per_node: 1, nodes: 36}
links:
  host: {bandwidth: !olcf 100 Gb/s}
node: !assumed {cores: 64, sockets: 1, numa_domains: 4, cache_groups: 16, nics: 1, memory_bandwidth: 100 GB/s}
gpu: !assumed {count: 4, peer_bandwidth: 46 GB/s, host_bandwidth: 32 GB/s}
mpi: {library: !talk cray-mpich-rxm, nic: {policy: !talk block}}
