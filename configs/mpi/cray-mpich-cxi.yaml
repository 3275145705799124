about: Cray MPICH on Slingshot-11; the NIC matches, and fetches the rest of a large message by itself
extends: cray-mpich
sources:
  cxi: libfabric's cxi provider
  crusher: settings printed by cray-mpich 8.1.17 on Crusher, 2023
eager_limit: !cxi 18433
buffered_eager: !assumed false
rendezvous: {scheme: !cxi get, first_part: !cxi 2048}
matching: {place: !cxi hardware}
unexpected: {limit: !cxi 36 MiB, retry_delay: !assumed 100 us}
one_sided: {accumulate_in_software: !assumed false}
gpu: {ipc_threshold: !crusher 1024}
variables:
  FI_CXI_RDZV_THRESHOLD:
    {sets: mpi.eager_limit, syntax: c-number, least: 192, usual: 16384, plus: FI_CXI_RDZV_GET_MIN, needs: [remote]}
  FI_CXI_RDZV_GET_MIN: {sets: mpi.eager_limit, syntax: c-number, usual: 2049, plus: FI_CXI_RDZV_THRESHOLD, needs: [remote]}
  FI_CXI_RDZV_EAGER_SIZE: {sets: mpi.rendezvous.first_part, syntax: c-number, needs: [remote, rendezvous]}
  FI_CXI_OFLOW_BUF_SIZE: {sets: mpi.unexpected.limit, syntax: c-number, times: 3, usual: 12582912, buffers: 3, needs: [remote]}
  FI_CXI_RX_MATCH_MODE:
    {sets: mpi.matching.place, syntax: choice, values: [hardware=hardware, software=software, hybrid=hybrid]}
constraints:
  first_part: {of: FI_CXI_RDZV_EAGER_SIZE, within: FI_CXI_RDZV_THRESHOLD, otherwise: lower}
  threshold: {of: FI_CXI_RDZV_THRESHOLD, within: FI_CXI_OFLOW_BUF_SIZE, otherwise: default}
  get: {of: [FI_CXI_RDZV_GET_MIN, FI_CXI_RDZV_THRESHOLD], within: FI_CXI_OFLOW_BUF_SIZE, otherwise: zero}
