about: ARCHER2 at EPCC, 5,860 nodes with two Slingshot-10 NICs each
extends: slingshot.yaml
sources:
  guide: the ARCHER2 user guide's page on hardware
  steps: read from the steps in EPCC's IMB runs on one and two nodes (hpc-uk/archer-benchmarks), and from settings printed by cray-mpich 8.1.17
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
node:
  cores: !guide 128
  nics: !guide 2
  sockets: !guide 2
  numa_domains: !assumed 8
  cache_groups: !assumed 32
  cache: !assumed 4 MiB
  binding: !assumed packed
  memory_bandwidth: !assumed 160 GB/s
  cache_bandwidth: !assumed 25 GB/s
nic:
  latency: !assumed 600 ns
  message_rate: !assumed 40 M/s
  inline_send: !steps 192
  fetch_latency: !assumed 700 ns
mpi:
  library: !guide cray-mpich-rxm
  nic: {policy: !assumed block}  # the library's default
  rendezvous: {registration: !assumed 3 us}
  collective: {fresh_pages_bandwidth: !steps 32 GB/s}  # from the slope of one node's allreduces above 256 KiB
  local: {shared_buffer: !steps 32 KiB}
  rules: !steps
    barrier: [shared-memory, dissemination]
    bcast: [shared-memory, k-nomial]
    reduce: [shared-memory, binomial if bytes <= 2048, binomial if user-operator, binomial if few-elements, rabenseifner]
    allreduce: [shared-memory if bytes <= 256 KiB, recursive-doubling if bytes <= 2048,
                recursive-doubling if user-operator, recursive-doubling if few-elements, rabenseifner]
    allgather: [shared-memory]
    alltoall: [bruck if bytes <= 512, pairwise]
