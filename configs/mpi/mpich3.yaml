about: MPICH 3, the base of its family; node-aware collectives, matching in software, and progress only within calls
sources:
  mpich: MPICH's default selection (maint/tuning/coll and ch4_coll_impl.h) and its cvars
eager_limit: !assumed 16 KiB
header: !assumed 32 B
send_overhead: !assumed 150 ns
receive_overhead: !assumed 150 ns
control_overhead: !assumed 100 ns
lock_overhead: !assumed 50 ns
pack_bandwidth: !assumed 5 GB/s
progress: !mpich in-calls
buffered_eager: !assumed true
local: !assumed {eager_limit: 8 KiB, buffered_eager: true, send_overhead: 60 ns, receive_overhead: 60 ns}
rendezvous: !assumed {scheme: get, registration: 100 ns}
matching: !assumed {place: software, entry_cost: 5 ns}
unexpected: {copy: !assumed true}
one_sided: {accumulate_in_software: !assumed true}
collective: {copies_own_data: !assumed true}  # a trace does not say which calls are in place
reduction: !assumed {bandwidth: 8 GB/s, user_bandwidth: 2 GB/s}
rules: !mpich
  barrier: [node-aware, dissemination]
  bcast: [node-aware if ranks < 8, node-aware if bytes < 12 KiB, node-aware if power-of-two and bytes < 512 KiB,
          binomial if ranks < 8, binomial if bytes <= 12 KiB,
          scatter-doubling if power-of-two and bytes <= 512 KiB, scatter-ring]
  reduce: [node-aware if commutes, binomial if bytes <= 2048, binomial if user-operator, binomial if few-elements,
           rabenseifner]
  allreduce: [node-aware if commutes, recursive-doubling if bytes <= 2048, recursive-doubling if user-operator,
              recursive-doubling if few-elements, rabenseifner]
  scan: [node-aware, recursive-doubling]
families: [MPICH_, MPIR_CVAR_]
variables:
  MPICH_ASYNC_PROGRESS:
    spelling: [MPIR_CVAR_ASYNC_PROGRESS, MPIR_PARAM_ASYNC_PROGRESS, MPICH_ASYNC_PROGRESS]
    sets: mpi.progress
    syntax: mpich-flag
    values: [false=in-calls, true=asynchronous]
