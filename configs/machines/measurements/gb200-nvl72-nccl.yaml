# nccl-tests' times as a tidy table. Copy this beside it.
measurements:
  - {file: nccl.csv, machine: node-gb200}
  - {file: nccl.csv, machine: oci-gb200}
