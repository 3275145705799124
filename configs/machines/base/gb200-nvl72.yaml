about: a SuperPOD of 32 GB200 NVL72 racks, each of 18 hosts that NVLink joins, with four InfiniBand rails
name: gb200-nvl72
extends: dgx-b200  # for the costs that were not measured here
sources:
  nvidia: NVIDIA's data sheets, and its SuperPOD reference architecture for GB200
# A leaf serves one rail of one rack, and a unit has eight racks.
topology: !assumed {down: [18, 32, 4], up: [18, 32], parallel: [1, 8]}
node: {nics: !nvidia 4, cores: !assumed 144}
gpu: !nvidia
  count: 4
  domain_nodes: 18
  architecture: blackwell
  peer_bandwidth: 900 GB/s
  teraflops: 2500
  memory: 186 GiB
  memory_bandwidth: 8000 GB/s
