about: MPICH 4; shared-memory collectives within a node, and a selection file
extends: mpich3
sources:
  mpich: MPICH 4.3.2's default selection (maint/tuning/coll), which is that of 4.0 to 5.0
local: {shared_buffer: !mpich 256 GiB}  # data of any size passes through cells
# Each list has the CH4 device's choices, and then those of the table that a selection file replaces.
rules: !mpich
  barrier: [shared-memory if device-collectives and not non-blocking, node-aware if not non-blocking, dissemination]
  bcast: [
    shared-memory if device-collectives and not non-blocking and ranks < 8,
    shared-memory if device-collectives and not non-blocking and bytes < 12 KiB,
    shared-memory if device-collectives and not non-blocking and power-of-two and bytes < 512 KiB,
    node-aware if device-collectives and not non-blocking and ranks < 8,
    node-aware if device-collectives and not non-blocking and bytes < 12 KiB,
    node-aware if device-collectives and not non-blocking and power-of-two and bytes < 512 KiB,
    node-aware if non-blocking, binomial if ranks < 8, binomial if bytes < 12 KiB,
    binomial if bytes = 12 KiB and not non-blocking, scatter-doubling if power-of-two and bytes < 512 KiB,
    scatter-doubling if power-of-two and bytes = 512 KiB and not non-blocking, scatter-ring]
  reduce: [
    shared-memory if device-collectives and not non-blocking and commutes,
    node-aware if device-collectives and not non-blocking and commutes,
    node-aware if non-blocking and commutes,
    binomial if bytes <= 2048, binomial if user-operator, binomial if few-elements, rabenseifner]
  allreduce: [
    shared-memory if device-collectives and not non-blocking and commutes,
    node-aware if device-collectives and not non-blocking and commutes,
    recursive-doubling if bytes <= 8, recursive-doubling if non-blocking and bytes <= 2048,
    recursive-doubling if user-operator, recursive-doubling if few-elements, rabenseifner]
  alltoall: [bruck if ranks >= 8 and bytes <= 256, bruck if non-blocking and ranks >= 8 and bytes <= 2048,
             scattered if bytes <= 32 KiB, pairwise]
  reduce_scatter: [recursive-halving if commutes and total < 512 KiB, pairwise if commutes, butterfly if power-of-two,
                   recursive-doubling]
  reduce_scatter_block: [recursive-halving if commutes and total < 512 KiB, pairwise if commutes,
                         butterfly if power-of-two, recursive-doubling]
tuning: {within_levels: !mpich true}
variables:
  MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE:
    spelling: [MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE, MPIR_PARAM_COLL_SELECTION_TUNING_JSON_FILE, MPICH_COLL_SELECTION_TUNING_JSON_FILE]
    sets: mpi.tuning.file
    syntax: text
  MPIR_CVAR_DEVICE_COLLECTIVES:
    spelling: [MPIR_CVAR_DEVICE_COLLECTIVES, MPIR_PARAM_DEVICE_COLLECTIVES, MPICH_DEVICE_COLLECTIVES]
    sets: mpi.tuning.within_levels
    syntax: choice
    values: [none=false, all=true, percoll=true]
