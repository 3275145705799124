# The conjugate gradient method for a 7-point stencil, with the calls of PETSc's.
about: conjugate gradients on a grid, with an exchange of faces and three allreduces an iteration
parameters:
  cells: 64                 # along each side of a rank's cube
  compute: 0 s
  iterations: 10
grid: {axes: [x, y, z]}
steps:
  - repeat: iterations
    steps:
      - {compute: compute / 10, exchange: 8 B * cells^2}
      - {compute: compute / 2, allreduce: 8 B}
      - {repeat: 2, compute: compute / 5, allreduce: 8 B}
