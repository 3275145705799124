# nccl-tests' times as a tidy table. Copy this beside it.
measurements:
  - {file: nccl.csv, machine: node-a100}
  - {file: nccl.csv, machine: sophia}
