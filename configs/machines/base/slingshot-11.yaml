# Slingshot-11 with Cray MPICH. The steps are the same on LUMI, Alps and Polaris.
extends: slingshot.yaml
sources:
  steps: read from the steps in published benchmarks of LUMI, Alps and Polaris; docs/validation.md names them
  olcf: OLCF's Frontier user guide
nic: !assumed {latency: 450 ns, host_latency: 1 us, message_rate: 50 M/s, host_bandwidth: 36 GB/s}
node: {io_bandwidth: !assumed 28 GB/s}
gpu: !assumed {copy_latency: 8 us, mapped_latency: 200 ns, mapped_bandwidth: 2 GB/s, nic_latency: 300 ns}
mpi:
  library: !olcf cray-mpich-cxi
  send_overhead: !assumed 250 ns
  receive_overhead: !assumed 250 ns
  local: {immediate_limit: !steps 192}
  acknowledged_above: !steps 192
  gpu: !steps {ipc_threshold: 8 KiB, mapped_limit: 192, staged_reductions: 131071}
  rules: !steps
    allreduce: [node-aware if bytes < 128 KiB, recursive-doubling if bytes <= 2048, recursive-doubling if user-operator,
                recursive-doubling if few-elements, rabenseifner]
    alltoall: [bruck if ranks >= 8 and bytes <= 512, synchronised]
    allgather: [recursive-doubling if power-of-two and total <= 16 MiB, bruck if not power-of-two and total < 80 KiB, ring]
