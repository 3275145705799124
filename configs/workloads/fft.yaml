# The transposes of a parallel FFT, after the pattern of the laser-plasma code pF3D. Blocks have one size.
about: transposes along the rows and then the columns of a grid, as in pf3d
parameters:
  row: side(ranks, 2, 2)    # ranks in a row
  size: 16 KiB              # of the block for each peer
  compute: 0 s
  iterations: 10
grid: {axes: [x, y], lengths: [ranks / row, row]}
communicators: {rows: x, columns: y}
steps:
  - repeat: iterations
    steps:
      - {compute: compute / 2, alltoall: size, on: rows}
      - {compute: compute / 2, alltoall: size, on: columns}
