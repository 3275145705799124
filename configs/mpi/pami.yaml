about: MPI over PAMI on Blue Gene/Q, as ALCF describes it; four protocols, and collectives in the network
extends: mpich3
sources:
  alcf: Scullin, Multi-Node Communication on Blue Gene/Q, ALCF workshop, 2018
immediate_limit: !alcf 112
short_limit: !alcf 496
eager_limit: !alcf 2047
ordered_routing: !alcf deterministic
send_overhead: !assumed 450 ns
receive_overhead: !assumed 450 ns
short_overhead: !assumed 200 ns
eager_overhead: !assumed 500 ns
control_overhead: !assumed 300 ns
lock_overhead: !assumed 300 ns
pack_bandwidth: !assumed 1 GB/s
buffered_eager: !assumed false
local: !assumed {eager_limit: 2047, send_overhead: 400 ns, receive_overhead: 400 ns}
rendezvous: {scheme: !alcf get}
matching: {entry_cost: !assumed 20 ns}
reduction: !assumed {bandwidth: 2 GB/s, user_bandwidth: 500 MB/s}
rules: !assumed
  barrier: [offload, node-aware, dissemination]
  bcast: [offload, node-aware if bytes < 12 KiB, binomial if ranks < 8, binomial if bytes <= 12 KiB,
          scatter-doubling if power-of-two and bytes <= 512 KiB, scatter-ring]
  reduce: [offload, node-aware, binomial if bytes <= 2048, binomial if user-operator, binomial if few-elements, rabenseifner]
  allreduce: [offload, node-aware, recursive-doubling if bytes <= 2048, recursive-doubling if user-operator,
              recursive-doubling if few-elements, rabenseifner]
families: [PAMI, MUSPI_, MPICH_]
variables:
  PAMID_SHORT: {sets: [mpi.immediate_limit, mpi.local.immediate_limit], syntax: size-km, offset: -1, most: 113}
  PAMID_EAGER: {sets: mpi.eager_limit, syntax: size-km, offset: -1, needs: [remote]}
  PAMID_RZV: {sets: mpi.eager_limit, syntax: size-km, offset: -1, yields_to: PAMID_EAGER, needs: [remote]}
  PAMID_EAGER_LOCAL: {sets: mpi.local.eager_limit, syntax: size-km, offset: -1, yields_to: PAMID_RZV_LOCAL, needs: [local]}
  PAMID_RZV_LOCAL: {sets: mpi.local.eager_limit, syntax: size-km, offset: -1, needs: [local]}
  PAMID_ASYNC_PROGRESS: {sets: mpi.progress, syntax: c-flag, values: [false=in-calls, true=asynchronous]}
  PAMID_THREAD_MULTIPLE: {sets: mpi.thread_multiple, syntax: c-flag}
  PAMI_ROUTING: {sets: mpi.rendezvous.adaptive_above, syntax: pami-routing, needs: [remote, rendezvous]}
