about: Fujitsu MPI on Tofu-D; Open MPI's ob1 over the btl `tofu`, with Open MPI's collectives in place of Fujitsu's
extends: openmpi-base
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
