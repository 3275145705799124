about: the base of Open MPI's profiles; assumed software costs, matching in software, and progress only within calls
extends: openmpi-tuned
eager_limit: !assumed 16383
header: !assumed 32 B
send_overhead: !assumed 150 ns
receive_overhead: !assumed 150 ns
control_overhead: !assumed 100 ns
lock_overhead: !assumed 50 ns
pack_bandwidth: !assumed 5 GB/s
progress: !assumed in-calls
buffered_eager: !assumed true
local: !assumed {eager_limit: 8255, buffered_eager: true, send_overhead: 60 ns, receive_overhead: 60 ns}
rendezvous: !assumed {scheme: get, registration: 100 ns}
matching: !assumed {place: software, entry_cost: 5 ns}
unexpected: {copy: !assumed true}
one_sided: {accumulate_in_software: !assumed true}
collective: {copies_own_data: !assumed true}  # a trace does not say which calls are in place
reduction: !assumed {bandwidth: 8 GB/s, user_bandwidth: 2 GB/s}
