about: no software cost and no header; MPICH's flat collectives. Every profile starts from it
sources:
  mpich: MPICH's default selection (maint/tuning/coll), with the allreduce cutoff of its 3.2 releases
eager_limit: 16 KiB
header: 0
send_overhead: 0 ns
receive_overhead: 0 ns
rules: !mpich
  bcast: [binomial if ranks < 8, binomial if bytes <= 12 KiB,
          scatter-doubling if power-of-two and bytes <= 512 KiB, scatter-ring]
  reduce: [binomial if bytes <= 2048, binomial if user-operator, binomial if few-elements, rabenseifner]
  allreduce: [recursive-doubling if bytes <= 2048, recursive-doubling if user-operator,
              recursive-doubling if few-elements, rabenseifner]
  gather: [binomial]
  scatter: [binomial]
  allgather: [recursive-doubling if power-of-two and total < 512 KiB,
              bruck if not power-of-two and total < 80 KiB, ring]
  allgatherv: [recursive-doubling if power-of-two and total < 512 KiB,
               bruck if not power-of-two and total < 80 KiB, ring]
  alltoall: [bruck if ranks >= 8 and bytes <= 256, scattered if bytes <= 32 KiB, pairwise]
  reduce_scatter: [recursive-halving if total < 512 KiB, pairwise]
  reduce_scatter_block: [recursive-halving if total < 512 KiB, pairwise]
