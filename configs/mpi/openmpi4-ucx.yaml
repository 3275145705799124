about: Open MPI 4.1 over UCX; its collectives take no notice of nodes
extends: openmpi-tuned
sources:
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
families: [UCX_, OMPI_]
variables:
  UCX_RNDV_THRESH: {sets: [mpi.eager_limit, mpi.local.eager_limit], syntax: ucx-threshold, offset: -1}
  UCX_RNDV_SCHEME:
    {sets: mpi.rendezvous.scheme, syntax: choice, values: [auto=get, get_zcopy=get, put_zcopy=put, am=send], needs: [rendezvous]}
