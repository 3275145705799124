about: a SuperPOD of 1,024 DGX H100, with NVSwitch and eight InfiniBand rails
extends: base/superpod.yaml
sources:
  nvidia: NVIDIA's data sheets
gpu: !nvidia
  architecture: hopper
  peer_bandwidth: 450 GB/s
  teraflops: 989
  memory: 80 GiB
  memory_bandwidth: 3350 GB/s
