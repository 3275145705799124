# The sweeps of a transport code such as Sweep3D. All blocks have the same size and time.
about: pipelined sweeps from the four corners of a grid
parameters:
  blocks: 8                 # that a sweep passes on one after another
  size: 4 KiB               # of a block's edge
  compute: 0 s
  iterations: 2
grid: {axes: [x, y]}
steps:
  - repeat: iterations
    steps:
      - {repeat: blocks, compute: compute / (4 * blocks), pipeline: {+y: size, +x: size}}
      - {repeat: blocks, compute: compute / (4 * blocks), pipeline: {-y: size, +x: size}}
      - {repeat: blocks, compute: compute / (4 * blocks), pipeline: {+y: size, -x: size}}
      - {repeat: blocks, compute: compute / (4 * blocks), pipeline: {-y: size, -x: size}}
