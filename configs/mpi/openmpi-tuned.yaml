about: the base of Open MPI's profiles; only the collectives of its component `tuned`
sources:
  tuned: Open MPI 5.0.5's fixed decisions for 16-31, 64-127 and 1,024-2,047 ranks, stretched to the sizes between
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
families: [OMPI_]
variables:
  OMPI_MCA_coll_tuned_dynamic_rules_filename:
    {spelling: OMPI_MCA_coll_tuned_dynamic_rules_filename, sets: mpi.tuning.file, syntax: text}
  OMPI_MCA_coll_tuned_use_dynamic_rules:
    {spelling: OMPI_MCA_coll_tuned_use_dynamic_rules, sets: mpi.tuning.enabled, syntax: choice, values: [0=false, 1=true, false=false, true=true]}
