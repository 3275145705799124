about: the base of both Cray profiles; NIC policies, rank orders and GPU paths
extends: mpich3
sources:
  spock: HPE's talk on Cray MPICH for OLCF's Spock, 2021
  crusher: settings printed by cray-mpich 8.1.17 on Crusher, 2023
local: {eager_limit: !crusher 8191}
gpu: {ipc_threshold: !spock 8192}
radix: !crusher 4
rules:
  bcast: !crusher [node-aware, k-nomial]
  allreduce: !assumed [node-aware if bytes <= 256 KiB, recursive-doubling if bytes <= 2048,
                       recursive-doubling if user-operator, recursive-doubling if few-elements, rabenseifner]
families: [MPICH_, MPIR_CVAR_, FI_]
variables:
  MPICH_OFI_NIC_POLICY:
    sets: mpi.nic.policy
    syntax: choice
    values: [BLOCK=block, ROUND-ROBIN=round-robin, NUMA=numa, GPU=gpu, USER=user]
    needs: [nics, remote]
  MPICH_OFI_NIC_MAPPING: {sets: mpi.nic.mapping, syntax: text, needs: [nics, remote]}
  MPICH_OFI_NUM_NICS: {sets: mpi.nic.count, syntax: text, needs: [nics, fewer-nics, remote]}
  MPICH_RANK_REORDER_METHOD:
    {sets: mpi.placement, syntax: choice, values: [0=cyclic, 1=block, 2=folded, 3=file], needs: [placement]}
  MPICH_RANK_REORDER_FILE: {sets: mpi.placement_file, syntax: text}
  MPICH_SMP_SINGLE_COPY_SIZE: {sets: mpi.local.eager_limit, syntax: c-number, offset: -1, needs: [local]}
  MPICH_GPU_SUPPORT_ENABLED: {sets: mpi.gpu.aware, syntax: mpich-flag, needs: [gpu]}
  MPICH_GPU_IPC_ENABLED: {sets: mpi.gpu.ipc, syntax: mpich-flag, needs: [gpu, local]}
  MPICH_GPU_IPC_THRESHOLD: {sets: mpi.gpu.ipc_threshold, syntax: c-number, needs: [gpu, ipc, local]}
