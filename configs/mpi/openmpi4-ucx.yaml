about: Open MPI 4.1 over UCX; its collectives take no notice of nodes
extends: openmpi-base
sources:
  ucx: UCX's defaults
# UCX computes the eager limits of non-blocking sends, so the base's are assumed.
blocking_eager_limit: !ucx 262143
eager_piece: !ucx 8192
local: !ucx {blocking_eager_limit: 262143, eager_piece: 8256}
rendezvous: !ucx {stripe_above: 0, rails: 2, least_stripe: 16 KiB}
matching: {place: !ucx software}
families: [UCX_, OMPI_]
variables:
  UCX_RNDV_THRESH: {sets: [mpi.eager_limit, mpi.local.eager_limit], syntax: ucx-threshold, offset: -1}
  UCX_RNDV_SEND_NBR_THRESH:
    {sets: [mpi.blocking_eager_limit, mpi.local.blocking_eager_limit], syntax: ucx-size, offset: -1, least: 1, values: [auto=same]}
  UCX_RNDV_SCHEME:
    sets: mpi.rendezvous.scheme
    syntax: choice
    values: [auto=get, get_zcopy=get, get_ppln=get, rkey_ptr=get, put_zcopy=put, put_ppln=put, am=send]
    needs: [rendezvous]
  UCX_MAX_RNDV_RAILS:
    spelling: [UCX_MAX_RNDV_RAILS, UCX_MAX_RNDV_LANES]
    sets: mpi.rendezvous.rails
    syntax: ucx-size
    values: [inf=1000000, auto=1000000]
    needs: [nics, remote, rendezvous]
  UCX_MIN_RNDV_CHUNK_SIZE: {sets: mpi.rendezvous.least_stripe, syntax: ucx-size, fails_below: 1, needs: [nics, remote, rendezvous]}
