about: MPI over PAMI as its V1R2 sources have it; eager to 4 KiB, and deterministic routes to 64 KiB
extends: pami
sources:
  source: MPICH 3.1's pamid device, and IBM's PAMI sources for Blue Gene/Q
eager_limit: !source 4096
local: {eager_limit: !source 4096}
rendezvous: {adaptive_above: !source 64 KiB}
machine:
  routing: {zone_along_line: !source 4}
