about: Open MPI 5 over UCX; its component `han` runs collectives by node
extends: openmpi4-ucx
sources:
  han: Open MPI 5.0.10's coll/han
han_priority: !han 35
segment: !han 64 KiB
