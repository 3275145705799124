about: MPICH's CH3 device, costed in instructions; a put takes 1,309, and is an active message
extends: mpich-ch4
sources:
  mpich: MPICH 4.3.2's sources
  talk: derived from Balaji's counts for MPI_Put (CCDSC 2016), 1,309 in all
instructions: {put: !talk 1174, send: !assumed 122, receive: !assumed 122}
rendezvous: {scheme: !assumed send}
tuning: {within_levels: !mpich false}  # this device has no collectives of its own
one_sided: {active_messages: !talk true}
