about: the same cluster on Ultra Ethernet, with the fabric of example-ultra-ethernet
name: ultra-ethernet
extends: roce.yaml
routing: !assumed {algorithm: spray}
packet: !assumed {payload: 4086 B, overhead: 64 B}
flow_control: !assumed {kind: trim}
congestion_control: !assumed {kind: nscc}
