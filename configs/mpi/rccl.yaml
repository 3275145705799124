about: AMD's port of NCCL. It reads the same variables, and chooses here by NCCL's tables
extends: nccl
families: [UCX_, OMPI_, NCCL_, RCCL_]
