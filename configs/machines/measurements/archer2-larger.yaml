# EPCC's IMB runs on 8 and 32 nodes, which are only predicted.
measurements:
  - {file: IMB_Allreduce_8nodes_CrayMPICH_202011141337.out, nodes: 8, ppn: 128, max_bytes: 64 KiB}
  - {file: IMB_Allreduce_32nodes_CrayMPICH_202011141340.out, nodes: 32, ppn: 128, max_bytes: 64 KiB}
  - {file: IMB_Alltoall_8nodes_CrayMPICH_202009240852.out, nodes: 8, ppn: 128, max_bytes: 4 KiB}
  - {file: IMB_Allgather_8nodes_CrayMPICH_202009240852.out, nodes: 8, ppn: 128, max_bytes: 4 KiB}
  - {file: IMB_Allgather_32nodes_CrayMPICH_202010141338.out, nodes: 32, ppn: 128, max_bytes: 64 B}
  - {file: IMB_Sendrecv_8nodes_CrayMPICH_202009240852.out, nodes: 8, ppn: 128, max_bytes: 64 KiB}
  - {file: IMB_Sendrecv_32nodes_CrayMPICH_202010141338.out, nodes: 32, ppn: 128, max_bytes: 64 KiB}
