about: NVIDIA's collectives for GPUs, which a machine's `ccl` section describes; Open MPI serves the calls that they lack
extends: openmpi4-ucx
sources:
  nccl: NCCL's user guide
kind: !nccl ccl
progress: !assumed asynchronous
nic: {policy: !assumed gpu}
families: [UCX_, OMPI_, NCCL_]
variables:
  NCCL_ALGO: {sets: ccl.algorithms, syntax: text}
  NCCL_PROTO: {sets: ccl.protocols, syntax: text}
  NCCL_TUNER_PLUGIN: {sets: ccl.tuner_plugin, syntax: text}
  NCCL_TUNER_CONFIG_FILE: {sets: ccl.tuner_file, syntax: text}
  NCCL_MIN_NCHANNELS:
    {spelling: [NCCL_MIN_NCHANNELS, NCCL_MIN_NRINGS, NCCL_MIN_CTAS], sets: ccl.least_channels, syntax: c-number, least: 1, most: 64}
  NCCL_MAX_NCHANNELS:
    {spelling: [NCCL_MAX_NCHANNELS, NCCL_MAX_NRINGS, NCCL_MAX_CTAS], sets: ccl.most_channels, syntax: c-number, least: 1, most: 64}
  NCCL_BUFFSIZE: {sets: ccl.buffer, syntax: c-number}
  NCCL_P2P_NET_CHUNKSIZE: {sets: ccl.p2p.chunk, syntax: c-number, needs: [remote]}
  NCCL_NCHANNELS_PER_NET_PEER: {sets: ccl.p2p.channels, syntax: c-number, least: 1, most: 64, needs: [remote]}
  NCCL_PXN_DISABLE: {sets: ccl.pxn, syntax: c-flag, values: [true=false, false=true], needs: [nics, remote]}
  NCCL_P2P_PXN_LEVEL: {sets: ccl.pxn, syntax: c-flag, yields_to: NCCL_PXN_DISABLE, needs: [nics, remote]}
  NCCL_NVLS_ENABLE: {sets: ccl.nvls.enabled, syntax: c-flag}
  NCCL_MNNVL_ENABLE: {sets: ccl.mnnvl, syntax: c-flag}
  NCCL_COLLNET_ENABLE: {sets: ccl.collnet.enabled, syntax: c-flag}
  NCCL_IB_QPS_PER_CONNECTION: {sets: routing.flows_per_pair, syntax: c-number, least: 1, most: 128, needs: [remote]}
  NCCL_IB_ADAPTIVE_ROUTING: {sets: ccl.adaptive, syntax: c-flag, needs: [remote]}
  NCCL_IB_AR_THRESHOLD: {sets: ccl.adaptive_above, syntax: c-number, needs: [remote]}
