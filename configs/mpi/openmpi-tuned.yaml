about: the base of Open MPI's profiles; only its collectives, as in 4.1
sources:
  ompi: Open MPI 4.1.4 and 5.0.10, whose tables are the same (coll/tuned's fixed decisions, coll/libnbc and coll/basic)
han_priority: !ompi 0
# Each list has `han`, then libnbc's choices for non-blocking calls, then a line for each range of ranks in `tuned`.
rules: !ompi
  barrier: [
    han if not non-blocking,
    dissemination if non-blocking,
    recursive-doubling if ranks < 4,
    linear if ranks < 8,
    recursive-doubling if ranks < 64,
    dissemination if ranks < 256,
    tree if ranks < 512,
    dissemination if ranks < 1024,
    tree if ranks < 4096,
    dissemination]
  bcast: [
    han if not non-blocking,
    linear if ranks <= 4 and non-blocking, binomial if non-blocking,
    chain if ranks < 4 and bytes < 32, binary if ranks < 4 and bytes < 256, chain if ranks < 4 and bytes < 512,
      k-nomial if ranks < 4 and bytes < 1KiB, linear if ranks < 4 and bytes < 32KiB,
      binary if ranks < 4 and bytes < 128KiB, chain if ranks < 4 and bytes < 256KiB,
      linear if ranks < 4 and bytes < 512KiB, binomial if ranks < 4 and bytes < 1MiB, binary if ranks < 4,
    binary if ranks < 8 and bytes < 64, binomial if ranks < 8 and bytes < 128, binary if ranks < 8 and bytes < 2KiB,
      binomial if ranks < 8 and bytes < 8KiB, linear if ranks < 8 and bytes < 1MiB, chain if ranks < 8,
    k-nomial if ranks < 16 and bytes < 8, binary if ranks < 16 and bytes < 64, k-nomial if ranks < 16 and bytes < 4KiB,
      binary if ranks < 16 and bytes < 16KiB, binomial if ranks < 16 and bytes < 32KiB, linear if ranks < 16,
    k-nomial if ranks < 32 and bytes < 4KiB, binomial if ranks < 32 and bytes < 1MiB, scatter-doubling if ranks < 32,
    binomial if ranks < 64 and bytes < 2KiB, k-nomial if ranks < 64,
    k-nomial if ranks < 128,
    binomial if ranks < 256 and bytes < 2, binary if ranks < 256 and bytes < 16KiB,
      linear if ranks < 256 and bytes < 32KiB, binary if ranks < 256 and bytes < 64KiB, k-nomial if ranks < 256,
    k-nomial if ranks < 1024 and bytes < 16KiB, split-binary if ranks < 1024 and bytes < 32KiB,
      k-nomial if ranks < 1024,
    k-nomial if ranks < 2048 and bytes < 512KiB, scatter-doubling if ranks < 2048,
    k-nomial if ranks < 4096 and bytes < 256KiB, scatter-doubling if ranks < 4096,
    k-nomial if bytes < 8KiB, binary if bytes < 16KiB, k-nomial if bytes < 256KiB, scatter-doubling]
  reduce: [
    han if commutes and not non-blocking,
    rabenseifner if commutes and ranks > 2 and not few-elements and non-blocking,
      chain segment 8KiB if commutes and ranks <= 4 and bytes >= 64KiB and non-blocking, binomial if non-blocking,
    in-order-binary if not commutes and ranks < 4 and bytes < 8, linear if not commutes and ranks < 4,
    linear if not commutes and ranks < 8,
    in-order-binary if not commutes and ranks < 16 and bytes < 1KiB,
      linear if not commutes and ranks < 16 and bytes < 8KiB,
      in-order-binary if not commutes and ranks < 16 and bytes < 16KiB,
      linear if not commutes and ranks < 16 and bytes < 256KiB, in-order-binary if not commutes and ranks < 16,
    in-order-binary if not commutes and ranks < 128,
    in-order-binary if not commutes and ranks < 256 and bytes < 512,
      linear if not commutes and ranks < 256 and bytes < 1KiB, in-order-binary if not commutes and ranks < 256,
    in-order-binary if not commutes,
    rabenseifner if ranks < 4 and bytes < 8, binary if ranks < 4 and bytes < 16, chain if ranks < 4 and bytes < 32,
      linear if ranks < 4 and bytes < 256KiB, chain if ranks < 4,
    binary if ranks < 8 and bytes < 4KiB, chain if ranks < 8 and bytes < 64KiB,
      binomial if ranks < 8 and bytes < 256KiB, linear if ranks < 8 and bytes < 512KiB,
      binomial if ranks < 8 and bytes < 1MiB, linear if ranks < 8,
    binary if ranks < 16 and bytes < 8KiB, binomial if ranks < 16,
    binary if ranks < 32 and bytes < 4KiB, binomial if ranks < 32,
    binomial if ranks < 256,
    binomial if ranks < 512 and bytes < 8KiB, in-order-binary if ranks < 512 and bytes < 16KiB, binomial if ranks < 512,
    binomial if ranks < 2048,
    binomial if ranks < 4096 and bytes < 512, in-order-binary if ranks < 4096 and bytes < 1KiB,
      binomial if ranks < 4096 and bytes < 8KiB, in-order-binary if ranks < 4096 and bytes < 16KiB,
      binomial if ranks < 4096,
    binomial if bytes < 16, in-order-binary if bytes < 32, binomial if bytes < 1KiB, in-order-binary if bytes < 2KiB,
      binomial if bytes < 8KiB, in-order-binary if bytes < 16KiB, binomial]
  allreduce: [
    han if commutes and not non-blocking,
    rabenseifner if commutes and ranks >= 4 and bytes >= 64KiB and not few-elements and non-blocking,
      reduce-bcast if non-blocking,
    recursive-doubling if not commutes and ranks < 4 and bytes < 128KiB, linear if not commutes and ranks < 4,
    recursive-doubling if not commutes and ranks < 8,
    recursive-doubling if not commutes and ranks < 16 and bytes < 1MiB, nonoverlapping if not commutes and ranks < 16,
    recursive-doubling if not commutes and ranks < 128,
    nonoverlapping if not commutes and ranks < 256 and bytes < 128KiB,
      recursive-doubling if not commutes and ranks < 256 and bytes < 512KiB,
      nonoverlapping if not commutes and ranks < 256,
    nonoverlapping if not commutes and ranks < 512 and bytes < 4KiB,
      recursive-doubling if not commutes and ranks < 512 and bytes < 512KiB,
      nonoverlapping if not commutes and ranks < 512,
    nonoverlapping if not commutes and bytes < 2KiB, recursive-doubling if not commutes,
    ring if ranks < 4 and bytes < 8, recursive-doubling if ranks < 4 and bytes < 4KiB,
      ring if ranks < 4 and bytes < 8KiB, recursive-doubling if ranks < 4 and bytes < 16KiB,
      ring if ranks < 4 and bytes < 256KiB, rabenseifner if ranks < 4,
    ring if ranks < 8 and bytes < 16, recursive-doubling if ranks < 8 and bytes < 8KiB, rabenseifner if ranks < 8,
    recursive-doubling if ranks < 16 and bytes < 8KiB, rabenseifner if ranks < 16,
    ring if ranks < 32 and bytes < 64, recursive-doubling if ranks < 32 and bytes < 4KiB, rabenseifner if ranks < 32,
    ring if ranks < 64 and bytes < 128, rabenseifner if ranks < 64,
    recursive-doubling if ranks < 128 and bytes < 256KiB, rabenseifner if ranks < 128,
    nonoverlapping if ranks < 256 and bytes < 128KiB, recursive-doubling if ranks < 256 and bytes < 256KiB,
      rabenseifner if ranks < 256,
    nonoverlapping if ranks < 512 and bytes < 4KiB, rabenseifner if ranks < 512,
    nonoverlapping if ranks < 2048 and bytes < 2KiB, recursive-doubling if ranks < 2048 and bytes < 16KiB,
      rabenseifner if ranks < 2048,
    nonoverlapping if ranks < 4096 and bytes < 2KiB, ring if ranks < 4096 and bytes < 4KiB,
      recursive-doubling if ranks < 4096 and bytes < 16KiB, rabenseifner if ranks < 4096,
    nonoverlapping if bytes < 2KiB, ring if bytes < 16KiB, recursive-doubling if bytes < 32KiB, rabenseifner]
  scan: [linear]
  exscan: [linear]
  gather: [
    han if not non-blocking,
    linear if non-blocking,
    synchronised if ranks < 4 and bytes < 2, sequential if ranks < 4 and bytes < 4,
      binomial if ranks < 4 and bytes < 32KiB, sequential if ranks < 4 and bytes < 64KiB,
      binomial if ranks < 4 and bytes < 128KiB, synchronised if ranks < 4,
    binomial if ranks < 8 and bytes < 1KiB, sequential if ranks < 8 and bytes < 8KiB,
      binomial if ranks < 8 and bytes < 32KiB, sequential if ranks < 8 and bytes < 256KiB, synchronised if ranks < 8,
    binomial if ranks < 256,
    binomial if ranks < 512 and bytes < 2KiB, sequential if ranks < 512 and bytes < 8KiB, binomial if ranks < 512,
    binomial]
  gatherv: [linear if non-blocking, sequential]
  scatter: [
    han if not non-blocking,
    linear if non-blocking,
    linear if ranks < 4 and bytes < 2, sequential if ranks < 4 and bytes < 128KiB,
      linear if ranks < 4 and bytes < 256KiB, sequential if ranks < 4,
    binomial if ranks < 8 and bytes < 2KiB, sequential if ranks < 8 and bytes < 4KiB,
      binomial if ranks < 8 and bytes < 8KiB, sequential if ranks < 8 and bytes < 32KiB,
      linear if ranks < 8 and bytes < 1MiB, sequential if ranks < 8,
    binomial if ranks < 16 and bytes < 16KiB, linear if ranks < 16 and bytes < 1MiB, sequential if ranks < 16,
    binomial if ranks < 32 and bytes < 16KiB, sequential if ranks < 32 and bytes < 32KiB, linear if ranks < 32,
    binomial if ranks < 64 and bytes < 512, linear if ranks < 64 and bytes < 8KiB,
      binomial if ranks < 64 and bytes < 16KiB, linear if ranks < 64,
    binomial if bytes < 512, linear]
  scatterv: [linear if non-blocking, sequential]
  allgather: [
    han if not non-blocking,
    direct if non-blocking,
    recursive-doubling if ranks < 32,
    recursive-doubling if ranks < 64 and bytes < 1KiB, neighbour-exchange if ranks < 64 and bytes < 64KiB,
      ring if ranks < 64,
    recursive-doubling if ranks < 128 and bytes < 512, neighbour-exchange if ranks < 128 and bytes < 64KiB,
      ring if ranks < 128,
    recursive-doubling if ranks < 256 and bytes < 512, neighbour-exchange if ranks < 256 and bytes < 128KiB,
      ring if ranks < 256 and bytes < 512KiB, neighbour-exchange if ranks < 256 and bytes < 1MiB, ring if ranks < 256,
    recursive-doubling if ranks < 512 and bytes < 32, bruck if ranks < 512 and bytes < 128,
      recursive-doubling if ranks < 512 and bytes < 1KiB, neighbour-exchange if ranks < 512 and bytes < 128KiB,
      ring if ranks < 512 and bytes < 512KiB, neighbour-exchange if ranks < 512 and bytes < 1MiB, ring if ranks < 512,
    recursive-doubling if ranks < 1024 and bytes < 64, bruck if ranks < 1024 and bytes < 256,
      recursive-doubling if ranks < 1024 and bytes < 2KiB, neighbour-exchange if ranks < 1024,
    recursive-doubling if ranks < 2048 and bytes < 4, bruck if ranks < 2048 and bytes < 8,
      recursive-doubling if ranks < 2048 and bytes < 16, bruck if ranks < 2048 and bytes < 32,
      recursive-doubling if ranks < 2048 and bytes < 256, bruck if ranks < 2048 and bytes < 512,
      recursive-doubling if ranks < 2048 and bytes < 4KiB, neighbour-exchange if ranks < 2048,
    bruck if ranks < 4096 and bytes < 32, recursive-doubling if ranks < 4096 and bytes < 128,
      bruck if ranks < 4096 and bytes < 512, recursive-doubling if ranks < 4096 and bytes < 4KiB,
      neighbour-exchange if ranks < 4096,
    recursive-doubling if bytes < 2, bruck if bytes < 8, recursive-doubling if bytes < 16, bruck if bytes < 512,
      recursive-doubling if bytes < 4KiB, neighbour-exchange]
  allgatherv: [
    direct if non-blocking,
    ring if ranks < 3,
    nonoverlapping if ranks < 8 and bytes < 256, neighbour-exchange if ranks < 8 and bytes < 4KiB,
      ring if ranks < 8 and bytes < 8KiB, neighbour-exchange if ranks < 8 and bytes < 16KiB,
      bruck if ranks < 8 and bytes < 256KiB, neighbour-exchange if ranks < 8,
    nonoverlapping if ranks < 16 and bytes < 1KiB, bruck if ranks < 16,
    nonoverlapping if ranks < 32 and bytes < 128, bruck if ranks < 32 and bytes < 256KiB, ring if ranks < 32,
    nonoverlapping if ranks < 64 and bytes < 256, bruck if ranks < 64 and bytes < 8KiB, ring if ranks < 64,
    nonoverlapping if ranks < 128 and bytes < 256, bruck if ranks < 128 and bytes < 4KiB, ring if ranks < 128,
    bruck if ranks < 256 and bytes < 1KiB, neighbour-exchange if ranks < 256 and bytes < 64KiB, ring if ranks < 256,
    bruck if ranks < 512 and bytes < 1KiB, ring if ranks < 512,
    bruck if ranks < 1024 and bytes < 512, nonoverlapping if ranks < 1024 and bytes < 1KiB,
      bruck if ranks < 1024 and bytes < 4KiB, neighbour-exchange if ranks < 1024 and bytes < 1MiB, ring if ranks < 1024,
    bruck if bytes < 4KiB, neighbour-exchange]
  alltoall: [
    linear if non-blocking,
    pairwise if ranks < 3 and bytes < 32KiB, linear if ranks < 3 and bytes < 256KiB, pairwise if ranks < 3,
    linear if ranks < 8 and bytes < 512KiB, pairwise if ranks < 8 and bytes < 1MiB, linear if ranks < 8,
    linear if ranks < 16,
    linear if ranks < 32 and bytes < 4, bruck if ranks < 32 and bytes < 512, linear if ranks < 32,
    bruck if ranks < 64 and bytes < 512, linear if ranks < 64,
    bruck if ranks < 256 and bytes < 1KiB, linear if ranks < 256 and bytes < 256KiB, pairwise if ranks < 256,
    bruck if ranks < 512 and bytes < 1KiB, linear if ranks < 512 and bytes < 32KiB, pairwise if ranks < 512,
    bruck if ranks < 1024 and bytes < 512, linear if ranks < 1024 and bytes < 256KiB, pairwise if ranks < 1024,
    bruck if ranks < 2048 and bytes < 512, linear if ranks < 2048,
    bruck if ranks < 4096 and bytes < 1KiB, linear if ranks < 4096,
    bruck if bytes < 2KiB, linear]
  alltoallv: [
    linear if non-blocking,
    pairwise if ranks < 4,
    linear if ranks < 64,
    pairwise if ranks < 128,
    linear if ranks < 256,
    pairwise if ranks < 1024,
    linear]
  alltoallw: [linear]
  reduce_scatter: [
    binomial if non-blocking, nonoverlapping if not commutes,
    ring if ranks < 4 and total < 64KiB, butterfly if ranks < 4 and total < 128KiB, ring if ranks < 4,
    nonoverlapping if ranks < 8 and total < 8, recursive-halving if ranks < 8 and total < 256KiB, ring if ranks < 8,
    recursive-halving if ranks < 32 and total < 256KiB, ring if ranks < 32,
    nonoverlapping if ranks < 64 and total < 64, recursive-halving if ranks < 64 and total < 2KiB,
      butterfly if ranks < 64 and total < 512KiB, ring if ranks < 64,
    nonoverlapping if ranks < 128 and total < 256, recursive-halving if ranks < 128 and total < 512,
      butterfly if ranks < 128 and total < 2KiB, recursive-halving if ranks < 128 and total < 4KiB,
      butterfly if ranks < 128,
    nonoverlapping if ranks < 256 and total < 256, recursive-halving if ranks < 256 and total < 512,
      butterfly if ranks < 256,
    nonoverlapping if ranks < 512 and total < 256, recursive-halving if ranks < 512 and total < 1KiB,
      butterfly if ranks < 512,
    nonoverlapping if ranks < 1024 and total < 512, recursive-halving if ranks < 1024 and total < 2KiB,
      butterfly if ranks < 1024 and total < 8KiB, recursive-halving if ranks < 1024 and total < 16KiB,
      butterfly if ranks < 1024,
    nonoverlapping if ranks < 2048 and total < 512, recursive-halving if ranks < 2048 and total < 4KiB,
      butterfly if ranks < 2048 and total < 16KiB, recursive-halving if ranks < 2048 and total < 32KiB,
      butterfly if ranks < 2048,
    nonoverlapping if ranks < 4096 and total < 512, recursive-halving if ranks < 4096 and total < 4KiB,
      butterfly if ranks < 4096,
    nonoverlapping if total < 1KiB, recursive-halving if total < 8KiB, butterfly]
  reduce_scatter_block: [
    binomial if non-blocking, nonoverlapping if not commutes,
    recursive-doubling if ranks < 4 and bytes < 4, butterfly if ranks < 4 and bytes < 8,
      recursive-halving if ranks < 4 and bytes < 16, butterfly if ranks < 4 and bytes < 128,
      recursive-halving if ranks < 4 and bytes < 256, butterfly if ranks < 4 and bytes < 4KiB,
      recursive-halving if ranks < 4 and bytes < 8KiB, butterfly if ranks < 4 and bytes < 128KiB,
      nonoverlapping if ranks < 4,
    recursive-halving if ranks < 8 and bytes < 8, recursive-doubling if ranks < 8 and bytes < 32,
      butterfly if ranks < 8 and bytes < 256, recursive-halving if ranks < 8 and bytes < 8KiB,
      butterfly if ranks < 8 and bytes < 16KiB, recursive-halving if ranks < 8 and bytes < 1MiB,
      nonoverlapping if ranks < 8,
    nonoverlapping if ranks < 16 and bytes < 4, recursive-halving if ranks < 16 and bytes < 32,
      butterfly if ranks < 16 and bytes < 128, recursive-halving if ranks < 16 and bytes < 512KiB,
      nonoverlapping if ranks < 16 and bytes < 4MiB, butterfly if ranks < 16,
    nonoverlapping if ranks < 32 and bytes < 32, recursive-halving if ranks < 32 and bytes < 512KiB,
      nonoverlapping if ranks < 32 and bytes < 2MiB, recursive-halving if ranks < 32 and bytes < 4MiB,
      butterfly if ranks < 32,
    recursive-halving if bytes < 4, nonoverlapping if bytes < 16, butterfly if bytes < 64KiB,
      nonoverlapping if bytes < 256KiB, butterfly]
handovers: !ompi
  bcast: [scatter-doubling to linear if fewer-than-ranks, scatter-ring to linear if fewer-than-ranks]
  reduce: [rabenseifner to linear if few-elements, rabenseifner to linear if not commutes]
  allreduce: [segmented-ring to recursive-doubling if fewer-than-ranks, ring to recursive-doubling if fewer-than-ranks,
              rabenseifner to linear if few-elements, rabenseifner to linear if not commutes]
  allgather: [recursive-doubling to bruck if not power-of-two]
  allgatherv: [ring to ring segment 256GiB]  # whole blocks, unlike MPICH's
tuning: !ompi {enabled: false, within_levels: true}
families: [OMPI_]
variables:
  OMPI_MCA_coll: {spelling: OMPI_MCA_coll, sets: mpi.components, syntax: text}
  OMPI_MCA_coll_han_priority: {spelling: OMPI_MCA_coll_han_priority, sets: mpi.han_priority, syntax: text}
  OMPI_MCA_coll_tuned_dynamic_rules_filename:
    {spelling: OMPI_MCA_coll_tuned_dynamic_rules_filename, sets: mpi.tuning.file, syntax: text}
  OMPI_MCA_coll_tuned_use_dynamic_rules:
    {spelling: OMPI_MCA_coll_tuned_use_dynamic_rules, sets: mpi.tuning.enabled, syntax: openmpi-flag}
