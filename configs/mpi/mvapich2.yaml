about: MVAPICH2 2.3 on InfiniBand; RGET or RPUT, striping over rails, and rings ordered by node
extends: mpich3
sources:
  source: MVAPICH2 2.3.7's sources; a threshold of 16 KiB includes the header
eager_limit: !source 16352
local: {eager_limit: !assumed 32736, queue: !source 64 KiB}  # the queue of a CPU that the library does not know
rendezvous: {scheme: !source get, stripe_above: !source buffers}
rules:
  allgather: !source [node-ring if not in-blocks and bytes >= 1024, recursive-doubling if power-of-two and total < 512 KiB,
                      bruck if not power-of-two and total < 80 KiB, node-ring, ring]
  reduce_scatter: !source [node-ring if total >= 128 KiB, recursive-halving]
  allreduce: !source [node-ring if bytes >= 2 MiB and ppn <= 8 and not user-operator, offload if bytes <= 2048, node-aware,
                      recursive-doubling if bytes <= 2048, recursive-doubling if user-operator,
                      recursive-doubling if few-elements, rabenseifner]
families: [MV2_, MPICH_, MPIR_CVAR_]
variables:
  # The library keeps each size in an int.
  MV2_IBA_EAGER_THRESHOLD: {sets: mpi.eager_limit, syntax: size-km, offset: -32, safe_up_to: 2147483647, needs: [remote]}
  MV2_VBUF_TOTAL_SIZE:
    sets: mpi.eager_piece
    syntax: size-km
    offset: -32
    usual_as: MV2_IBA_EAGER_THRESHOLD
    safe_up_to: 2147483647
    buffers: !assumed 512
    needs: [remote]
  MV2_SMP_EAGERSIZE: {sets: mpi.local.eager_limit, syntax: size-km, offset: -32, safe_up_to: 2147483647, needs: [local]}
  MV2_SMP_QUEUE_LENGTH: {sets: mpi.local.queue, syntax: size-km, safe_up_to: 2147483647, buffers_per_peer: 1}
  MV2_RNDV_PROTOCOL: {sets: mpi.rendezvous.scheme, syntax: choice, values: [RGET=get, RPUT=put, R3=send], needs: [rendezvous]}
  MV2_STRIPING_THRESHOLD:
    {sets: mpi.rendezvous.stripe_above, syntax: size-km, usual_as: MV2_IBA_EAGER_THRESHOLD, needs: [nics, rendezvous]}
  MV2_USE_GPUDIRECT: {sets: mpi.gpu.rdma, syntax: c-flag, needs: [gpu, remote]}
constraints:
  queue: {of: MV2_SMP_EAGERSIZE, times: 2, spare: 2, within: MV2_SMP_QUEUE_LENGTH, otherwise: fail}
  buffer: {of: MV2_IBA_EAGER_THRESHOLD, within: MV2_VBUF_TOTAL_SIZE, otherwise: split}
  striping: {of: MV2_IBA_EAGER_THRESHOLD, within: MV2_STRIPING_THRESHOLD, otherwise: raise}
