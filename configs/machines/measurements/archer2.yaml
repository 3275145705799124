# EPCC's IMB runs on one and two nodes (hpc-uk/archer-benchmarks). Copy this beside them.
# A second node adds as much to an allreduce as a ping-pong across four switches takes, so those jobs were scattered.
measurements:
  - {file: IMB_PingPong_1nodes_CrayMPICH_intraccx_202012171721.out, nodes: 1, ppn: 2, distance: same-cache}
  - {file: IMB_PingPong_1nodes_CrayMPICH_intrasocket_202012171724.out, nodes: 1, ppn: 2, distance: other-numa}
  - {file: IMB_PingPong_1nodes_CrayMPICH_intranode_202012171726.out, nodes: 1, ppn: 2, distance: other-socket}
  - {file: IMB_PingPong_2nodes_CrayMPICH_sameswitch_202102240844.out, nodes: 2, ppn: 1, switches: 1}
  - {file: IMB_PingPong_2nodes_CrayMPICH_diffswitch_202102240844.out, nodes: 2, ppn: 1, switches: 4}
  - {file: IMB_Allreduce_1nodes_CrayMPICH_202011091935.out, nodes: 1, ppn: 128, max_bytes: 64 KiB}
  - {file: IMB_Alltoall_1nodes_CrayMPICH_202009240809.out, nodes: 1, ppn: 128, max_bytes: 64 KiB}
  - {file: IMB_Allgather_1nodes_CrayMPICH_202009240809.out, nodes: 1, ppn: 128, max_bytes: 64 KiB}
  - {file: IMB_Sendrecv_1nodes_CrayMPICH_202009240809.out, nodes: 1, ppn: 128, max_bytes: 64 KiB}
  - {file: IMB_Allreduce_2nodes_CrayMPICH_202011092014.out, nodes: 2, ppn: 128, allocation: random, max_bytes: 64 KiB}
  - {file: IMB_Alltoall_2nodes_CrayMPICH_202009240825.out, nodes: 2, ppn: 128, allocation: random, max_bytes: 64 KiB}
  - {file: IMB_Allgather_2nodes_CrayMPICH_202009240825.out, nodes: 2, ppn: 128, allocation: random, max_bytes: 64 KiB}
  - {file: IMB_Sendrecv_2nodes_CrayMPICH_202009240825.out, nodes: 2, ppn: 128, allocation: random, max_bytes: 64 KiB}
