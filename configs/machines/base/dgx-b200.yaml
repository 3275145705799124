about: a SuperPOD of 1,024 DGX B200, with NVSwitch and eight InfiniBand rails
name: dgx-b200
extends: dgx-h100  # for the costs that were not measured here
sources:
  nvidia: NVIDIA's data sheets
gpu: !nvidia
  architecture: blackwell
  peer_bandwidth: 900 GB/s
  teraflops: 2250
  memory: 180 GiB
  memory_bandwidth: 7700 GB/s
