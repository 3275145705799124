about: ARCHER2 at EPCC, 5,860 nodes with two Slingshot-10 NICs each
extends: frontier
sources:
  guide: the ARCHER2 user guide's page on hardware
topology:
  groups: !guide 46
  switches_per_group: !guide 16
  links_per_switch_pair: !assumed 2
  links_per_group_pair: !assumed 4
  switches_per_node: !assumed 2
  nodes: !guide 5860
links:
  host: {bandwidth: !guide 100 Gb/s}
packet: !assumed {payload: 4 KiB, overhead: 62 B}
node: {cores: !guide 128, nics: !guide 2, memory_bandwidth: !assumed 130 GB/s}
nic: !assumed {latency: 900 ns, message_rate: 40 M/s}
gpu: {count: !guide 0}
mpi: {library: !guide cray-mpich-rxm}
