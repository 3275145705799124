about: Which fabric suits a small mixture of experts on 64 GPUs, whose nodes are scattered over the cluster?
command: sweep
workload: train:layers=4,hidden=2048,vocabulary=8192,experts=16,ranks=64,batch=64,sharding=optimizer
vary:
  on: [training/infiniband.yaml, training/roce.yaml, training/ultra-ethernet.yaml]
allocation: random
