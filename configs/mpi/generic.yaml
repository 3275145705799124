about: the default; assumed costs typical of a current library, and MPICH's flat collectives
eager_limit: 16 KiB       # assumed
header: 32 B              # assumed
send_overhead: 150 ns     # assumed
receive_overhead: 150 ns  # assumed
