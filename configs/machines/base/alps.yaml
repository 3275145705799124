about: Alps at CSCS, 2,688 nodes of four GH200 with four Slingshot-11 NICs each
extends: slingshot-11.yaml
sources:
  cscs: CSCS's documentation of Alps
topology: !assumed
  {groups: 24, switches_per_group: 32, links_per_group_pair: 18, switches_per_node: 2, nodes_per_group: 112, nodes: 2688}
node:
  nics: !cscs 4
  cores: !assumed 288
  sockets: !cscs 4
  numa_domains: !assumed 4
  cache: !assumed 4 MiB
  cache_bandwidth: !assumed 25 GB/s
  memory_bandwidth: !assumed 800 GB/s
gpu: {count: !cscs 4, architecture: !cscs hopper, teraflops: !assumed 989, memory: !assumed 96 GiB, memory_bandwidth: !assumed 4000 GB/s,
      peer_bandwidth: !cscs 150 GB/s, host_bandwidth: !assumed 300 GB/s}
mpi:
  nic: {policy: !assumed block}
  send_overhead: !assumed 600 ns
  receive_overhead: !assumed 600 ns
  gpu: !assumed {ipc_overhead: 10 us, reduction_overhead: 25 us}
ccl: {ll128: {across: !assumed false}}  # its NICs are behind the host, not on a PCIe switch of the GPU
