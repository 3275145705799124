about: a SuperPOD of 1,024 DGX H100, with NVSwitch and eight InfiniBand rails
name: dgx-h100
extends: dgx-a100  # for the costs that were not measured here
links: {bandwidth: !nvidia 400 Gb/s}
sources:
  nvidia: NVIDIA's data sheets
gpu: !nvidia
  architecture: hopper
  peer_bandwidth: 450 GB/s
  teraflops: 989
  memory: 80 GiB
  memory_bandwidth: 3350 GB/s
