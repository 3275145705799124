about: Open MPI 5 over UCX; its component `han` runs collectives by node
extends: openmpi4-ucx
