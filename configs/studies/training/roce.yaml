about: the same cluster on RoCE, with the fabric of example-roce
name: roce
extends: infiniband.yaml
routing: !assumed {algorithm: ecmp}
packet: !assumed {payload: 4096 B, overhead: 82 B}
switch: !assumed {latency: 600 ns}
offload: !assumed {kind: none}
flow_control: !assumed {kind: pfc}
congestion_control: !assumed {kind: dcqcn}
