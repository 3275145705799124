about: MPICH's CH4 device, costed in instructions; a put takes 183, and the NIC serves it
extends: mpich
sources:
  talk: derived from Balaji's counts for MPI_Put (CCDSC 2016), 183 in all and 48 with every check compiled away
send_overhead: !talk 0 ns
receive_overhead: !talk 0 ns
local: !talk {send_overhead: 0 ns, receive_overhead: 0 ns}
instructions:
  checks: !assumed 37  # the split of the 135 in between is ours
  datatype: !assumed 84
  rank_translation: !assumed 10
  offset_translation: !assumed 4
  put: !talk 48
  send: !assumed 90
  receive: !assumed 90
