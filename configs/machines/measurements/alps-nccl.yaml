# nccl-tests' times as a tidy table. Copy this beside it.
measurements:
  - {file: nccl.csv, machine: alps-best}
