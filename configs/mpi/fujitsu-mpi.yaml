about: Fujitsu MPI on Tofu-D; Open MPI's ob1 over the btl `tofu`, with collectives over several links
extends: openmpi-base
sources:
  steps: read from pico's times of the library's own choice beside forced algorithms (Pasqualoni and De Sensi, 2025), and from RIKEN's (giordano/julia-on-fugaku)
first_rules: !steps
  barrier: [offload if not non-blocking]
  # Only a box of 4 x 4 x 4 nodes showed the algorithms over several links. Other boxes are assumed to follow.
  # RIKEN's large reduces take longer than its allreduces, so a reduce has no such algorithm.
  bcast: [offload if bytes <= 32 and not non-blocking,
          axis-trees segment 32 KiB width 3 if long-axes >= 2 and bytes >= 128 KiB and not non-blocking,
          axis-trees segment 32 KiB width 1 if bytes >= 128 KiB and not non-blocking]
  allreduce: [offload if bytes <= 8 and not non-blocking, recursive-doubling if bytes <= 64 KiB and not non-blocking,
              axis-trees segment 32 KiB width 3 if long-axes >= 2 and bytes >= 128 KiB and commutes and not non-blocking,
              rabenseifner if commutes and not few-elements and not non-blocking]
  reduce: [offload if bytes <= 8 and not non-blocking]
  allgather: [axis-rings width 6 if long-axes >= 2 and bytes >= 2 KiB and not non-blocking,
              recursive-doubling if power-of-two and not non-blocking]
  alltoall: [puts if long-axes >= 2 and bytes >= 256 and not non-blocking,
             bruck if bytes <= 256 and ranks >= 8 and not non-blocking, linear if not non-blocking]
  reduce_scatter: [recursive-halving if commutes and not non-blocking]
variables:
  # The bounds are the least and the most in Fugaku's public job scripts. The header is assumed to count as in ob1.
  OMPI_MCA_btl_tofu_eager_limit:
    spelling: OMPI_MCA_btl_tofu_eager_limit
    sets: mpi.eager_limit
    syntax: openmpi-size
    offset: -56
    least: 256
    safe_up_to: 512000
    needs: [remote]
