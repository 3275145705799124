about: Open MPI over UCX, with NCCL-like rings for collectives between GPUs
extends: openmpi4-ucx
rendezvous: !assumed {rails: 64}  # all of a node's NICs
progress: !assumed asynchronous
reduction: !assumed {bandwidth: 200 GB/s}
families: [UCX_, OMPI_, NCCL_]
rules: !assumed
  allreduce: [multi-ring if bytes >= 64 KiB, node-aware, recursive-doubling]
  allgather: [node-ring, ring]
  reduce_scatter: [node-ring, ring]
  reduce_scatter_block: [node-ring, ring]
  bcast: [pipeline if bytes >= 1 MiB, node-aware, binomial]
  reduce: [pipeline if bytes >= 1 MiB, node-aware, binomial]
