about: Polaris at ALCF, 560 nodes of four A100 with two Slingshot-11 NICs each
extends: slingshot-11.yaml
sources:
  alcf: ALCF's Polaris user guide
  steps: read from the steps in ALCF's OSU benchmarks of Polaris (2024)
topology: !assumed
  {groups: 10, switches_per_group: 8, links_per_group_pair: 8, links_per_switch_pair: 2, switches_per_node: 2,
   nodes_per_group: 56, nodes: 560}
node: {nics: !alcf 2, cores: !assumed 32, numa_domains: !assumed 4, cache: !assumed 4 MiB, cache_bandwidth: !assumed 25 GB/s}
gpu:
  count: !alcf 4
  teraflops: !alcf 312
  memory: !alcf 40 GiB
  memory_bandwidth: !assumed 1555 GB/s
  peer_bandwidth: !alcf 100 GB/s
  host_bandwidth: !assumed 25 GB/s
  behind_host: !assumed true
  copy_latency: !assumed 15 us
mpi:
  nic: {policy: !assumed block}
  gpu: {mapped_limit: !steps none, staged_collectives: !steps 4 KiB, ipc_overhead: !assumed 3 us, reduction_overhead: !assumed 100 us}
ccl: {ll128: {across: !assumed false}}  # its NICs are behind the host, not on a PCIe switch of the GPU
