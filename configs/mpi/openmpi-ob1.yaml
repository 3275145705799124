about: Open MPI 4.1 as Debian sets it up; pml ob1, with TCP between nodes and shared memory (vader) within one
extends: openmpi-base
sources:
  debian: ompi_info and runs of Debian 12's Open MPI 4.1.4; each limit counts 56 bytes of header
eager_limit: !debian 65480
self_eager_limit: !debian 968
local: !debian {eager_limit: 4040, queue: 4 MiB, single_copy: true}
send_overhead: !assumed 2 us  # TCP goes through the kernel
receive_overhead: !assumed 2 us
rendezvous: !assumed {scheme: send, registration: 0 ns, in_stream: true}
one_sided: {active_messages: !assumed true}
variables:
  OMPI_MCA_btl_tcp_eager_limit:
    spelling: OMPI_MCA_btl_tcp_eager_limit
    sets: mpi.eager_limit
    syntax: openmpi-size
    offset: -56
    fails_below: 56
    safe_up_to: 1073741824
    buffers: 8
    needs: [remote]
  OMPI_MCA_btl_vader_eager_limit:
    {spelling: OMPI_MCA_btl_vader_eager_limit, sets: mpi.local.eager_limit, syntax: openmpi-size, offset: -56, fails_below: 56, needs: [local]}
  OMPI_MCA_btl_vader_segment_size:
    spelling: OMPI_MCA_btl_vader_segment_size
    sets: mpi.local.queue
    syntax: openmpi-size
    least: 2097152
    safe_up_to: 1073741824
    buffers: 1
  OMPI_MCA_btl_vader_single_copy_mechanism:
    spelling: OMPI_MCA_btl_vader_single_copy_mechanism
    sets: mpi.local.single_copy
    syntax: choice
    values: [cma=true, xpmem=true, knem=true, emulated=false, none=false]
    needs: [local, rendezvous]
  OMPI_MCA_btl_self_eager_limit:
    {spelling: OMPI_MCA_btl_self_eager_limit, sets: mpi.self_eager_limit, syntax: openmpi-size, offset: -56, fails_below: 56, needs: [local]}
constraints:
  # At its start a rank cuts eight eager buffers, and 272 KiB of others, from its segment. It cuts more as it runs.
  segment:
    of: OMPI_MCA_btl_vader_eager_limit
    times: 8
    spare: 278528
    margin: 2097152
    within: OMPI_MCA_btl_vader_segment_size
    otherwise: fail
