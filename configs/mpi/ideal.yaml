about: no software cost and no header; MPICH's flat collectives
eager_limit: 16 KiB
header: 0
send_overhead: 0 ns
receive_overhead: 0 ns
