about: ARCHER2 at EPCC, 5,860 nodes with two Slingshot-10 NICs each
extends: frontier
sources:
  guide: the ARCHER2 user guide's page on hardware
  fitted: fitted to EPCC's IMB runs on one and two nodes (hpc-uk/archer-benchmarks, 2020 and 2021)
  loose: fitted too, but those runs could not determine it on its own
  steps: read from the steps in those runs, and from settings printed by cray-mpich 8.1.17
topology:
  groups: !guide 46
  switches_per_group: !guide 16
  links_per_switch_pair: !assumed 2
  links_per_group_pair: !assumed 4
  switches_per_node: !assumed 2
  nodes: !guide 5860
links:
  host: {bandwidth: !guide 100 Gb/s}
switch: {latency: !fitted 310.4 ns}
packet: !assumed {payload: 4 KiB, overhead: 62 B}
node:
  cores: !guide 128
  nics: !guide 2
  numa_domains: !assumed 8
  latency: !fitted 286.5 ns
  copy_bandwidth: !fitted 39.46 GB/s
  memory_bandwidth: !fitted 162.2 GB/s
  domain_bandwidth: !fitted 47.46 GB/s
nic:
  latency: !loose 604.2 ns
  message_rate: !assumed 40 M/s
  inline_send: !fitted 192
  fetch_latency: !fitted 717.9 ns
  dma_overhead: !fitted 186.3 ns
  dma_bandwidth: !fitted 41.81 GB/s
gpu: {count: !guide 0}
mpi:
  library: !guide cray-mpich-rxm
  nic: {policy: !assumed block}  # the library's default
  send_overhead: !loose 133.6 ns
  receive_overhead: !loose 190.1 ns
  control_overhead: !fitted 273 ns
  buffer_bandwidth: !fitted 10.92 GB/s
  pack_bandwidth: !fitted 2.397 GB/s
  pack_block: !fitted 17.88 ns
  rendezvous: {registration: !fitted 5790 ns}
  reduction: {bandwidth: !fitted 8.162 GB/s}
  local:
    send_overhead: !fitted 336.9 ns
    receive_overhead: !fitted 45.45 ns
    buffer_bandwidth: !fitted 10.92 GB/s
    shared_buffer: !steps 32 KiB
  rules: !steps
    barrier: [shared-memory, dissemination]
    bcast: [shared-memory, k-nomial]
    reduce: [shared-memory, binomial if bytes <= 2048, binomial if user-operator, binomial if few-elements, rabenseifner]
    allreduce: [shared-memory if bytes <= 256 KiB, recursive-doubling if bytes <= 2048,
                recursive-doubling if user-operator, recursive-doubling if few-elements, rabenseifner]
    allgather: [shared-memory]
    alltoall: [bruck if bytes <= 512, pairwise]
