about: Fujitsu MPI on Tofu-D; Open MPI's ob1 over the btl `tofu`, without Fujitsu's collectives over several links
extends: openmpi-base
sources:
  steps: read from pico's times of the library's own choice beside forced algorithms (Pasqualoni and De Sensi, 2025)
first_rules: !steps
  barrier: [offload if not non-blocking]
  bcast: [offload if bytes <= 32 and not non-blocking, scatter-doubling if power-of-two and bytes >= 128 KiB and not non-blocking]
  allreduce: [offload if bytes <= 8 and not non-blocking, recursive-doubling if bytes <= 16 KiB and not non-blocking,
              rabenseifner if commutes and not few-elements and not non-blocking]
  allgather: [recursive-doubling if power-of-two and not non-blocking]
  alltoall: [bruck if bytes <= 256 and ranks >= 8 and not non-blocking, linear if not non-blocking]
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
