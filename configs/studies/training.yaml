about: Which fabric suits a small transformer whose weights are sharded over 32 GPUs?
command: compare
workloads:
  - train:layers=2,hidden=1536,vocabulary=4096,ranks=32,batch=32,sharding=optimizer
on: [training/infiniband.yaml, training/roce.yaml, training/ultra-ethernet.yaml]
idle: true
allocation: random
seeds: 2
