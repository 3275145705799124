about: a SuperPOD of 1,024 DGX B200, with NVSwitch and eight InfiniBand rails
extends: base/superpod.yaml
sources:
  nvidia: NVIDIA's data sheets
gpu: !nvidia
  architecture: blackwell
  peer_bandwidth: 900 GB/s
  teraflops: 2250
  memory: 180 GiB
  memory_bandwidth: 7700 GB/s
