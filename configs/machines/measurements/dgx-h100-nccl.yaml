# nccl-tests' times as a tidy table. Copy this beside it.
measurements:
  - {file: nccl.csv, machine: node-h100}
  - {file: nccl.csv, machine: h100-cluster}
