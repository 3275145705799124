# Data-parallel training of a neural network, after the pattern of LBANN. All layers have the same size and time, and
# there is no model parallelism and no reading of data.
about: an allreduce for each layer, overlapped with back-propagation
parameters:
  layers: 8
  size: 1 MiB               # of one layer's gradients
  overlap: true
  compute: 0 s
  iterations: 2
steps:
  - repeat: iterations
    steps:
      - {repeat: layers, compute: compute / layers, allreduce: size, element: 4, blocking: overlap == false}
      - wait: all
