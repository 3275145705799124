about: the default; assumed costs typical of a current library, and MPICH's flat collectives
eager_limit: !assumed 16 KiB
header: !assumed 32 B
send_overhead: !assumed 150 ns
receive_overhead: !assumed 150 ns
