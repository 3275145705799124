about: a SuperPOD of 1,024 DGX A100, with NVSwitch and eight InfiniBand rails
name: dgx-a100
extends: superpod.yaml
sources:
  nvidia: NVIDIA's data sheets
links: {bandwidth: !nvidia 200 Gb/s}
gpu: !nvidia
  architecture: ampere
  peer_bandwidth: 300 GB/s
  teraflops: 312
  memory: 80 GiB
  memory_bandwidth: 2039 GB/s
