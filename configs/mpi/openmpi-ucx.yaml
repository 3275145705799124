about: Open MPI 5 over UCX, with a sample of its tuned collectives
sources:
  tuned: Open MPI 5.0.5's fixed decisions for 16-31, 64-127 and 1,024-2,047 ranks, stretched to the sizes between
  ucx: UCX's defaults
eager_limit: !assumed 16383  # UCX computes it
header: !assumed 32 B
send_overhead: !assumed 150 ns
receive_overhead: !assumed 150 ns
control_overhead: !assumed 100 ns
lock_overhead: !assumed 50 ns
pack_bandwidth: !assumed 5 GB/s
progress: !assumed in-calls
buffered_eager: !assumed true
local: !assumed {eager_limit: 8255, buffered_eager: true, send_overhead: 60 ns, receive_overhead: 60 ns}
rendezvous: !assumed {scheme: get, registration: 100 ns, stripe_above: 16 KiB}
matching: {place: !ucx software, entry_cost: !assumed 5 ns}
unexpected: {copy: !assumed true}
one_sided: {accumulate_in_software: !assumed true}
reduction: !assumed {bandwidth: 8 GB/s, user_bandwidth: 2 GB/s}
rules: !tuned
  allreduce: [recursive-doubling if few-elements and ranks < 512, recursive-doubling if ranks < 32 and bytes < 4 KiB,
              recursive-doubling if ranks >= 32 and ranks < 512 and bytes < 256 KiB,
              reduce-bcast if ranks >= 512 and bytes < 2 KiB, recursive-doubling if ranks >= 512 and bytes < 16 KiB,
              rabenseifner]
  bcast: [k-nomial if ranks < 32 and bytes < 4 KiB, binomial if ranks < 32 and bytes < 1 MiB,
          k-nomial if ranks >= 32 and ranks < 512, k-nomial if ranks >= 512 and bytes < 512 KiB,
          scatter-doubling if power-of-two, scatter-ring]
  reduce: [binomial]
  allgather: [ring if ranks >= 32 and ranks < 512 and bytes >= 512, ring if ranks >= 512 and bytes >= 4 KiB,
              recursive-doubling if power-of-two, bruck]
  alltoall: [bruck if bytes < 512, bruck if ranks >= 32 and ranks < 512 and bytes < 1 KiB,
             pairwise if ranks >= 32 and ranks < 512 and bytes >= 256 KiB, linear]
  alltoallv: [pairwise if ranks >= 32 and ranks < 512, linear]
  reduce_scatter: [ring if ranks < 32 and total >= 256 KiB, recursive-halving]
  barrier: [recursive-doubling if ranks < 32, dissemination if ranks < 512, tree]
  scatter: [binomial if ranks < 32 and bytes < 16 KiB, binomial if bytes < 512, linear]
tuning: {enabled: !tuned false}
families: [UCX_, OMPI_]
variables:
  UCX_RNDV_THRESH: {sets: [mpi.eager_limit, mpi.local.eager_limit], syntax: ucx-threshold, offset: -1}
  UCX_RNDV_SCHEME:
    {sets: mpi.rendezvous.scheme, syntax: choice, values: [auto=get, get_zcopy=get, put_zcopy=put, am=send], needs: [rendezvous]}
  OMPI_MCA_coll_tuned_dynamic_rules_filename:
    {spelling: OMPI_MCA_coll_tuned_dynamic_rules_filename, sets: mpi.tuning.file, syntax: text}
  OMPI_MCA_coll_tuned_use_dynamic_rules:
    {spelling: OMPI_MCA_coll_tuned_use_dynamic_rules, sets: mpi.tuning.enabled, syntax: choice, values: [0=false, 1=true, false=false, true=true]}
