# V-cycles of geometric multigrid. Each level has half the cells along a side, and all ranks keep a part of it.
about: V-cycles whose exchanges shrink at each level, down to a coarse solve by allreduces
parameters:
  cells: 128                # along each side of a rank's cube on the finest level
  levels: 6
  sweeps: 2                 # of the smoother, on the way down and again on the way up
  coarse: 8                 # iterations of the solve on the coarsest level
  compute: 0 s
  iterations: 2
  sweep: compute * 7 / 8 / (1 - 8^-levels) / (2 * sweeps)  # on the finest level
grid: {axes: [x, y, z]}
steps:
  - repeat: iterations
    steps:
      - {for: {level: [0, levels - 1]}, repeat: sweeps, compute: sweep / 8^level, exchange: "8 B * ceil(cells / 2^level)^2"}
      - {repeat: coarse, allreduce: 8 B}
      - for: {up: [1, levels]}
        repeat: sweeps
        compute: sweep / 8^(levels - up)
        exchange: 8 B * ceil(cells / 2^(levels - up))^2
      - allreduce: 8 B
