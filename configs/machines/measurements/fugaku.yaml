# pico's collectives as a tidy table, and RIKEN's IMB figures (giordano/julia-on-fugaku). Copy this beside them.
# A small torus stands for the machine, since only two neighbours take part.
measurements:
  - {file: fit.csv}
  - {file: riken_imb_pingpong.csv, set: ["topology.dims=[2,2,2]", "topology.wrap=false"]}
  - {file: riken_imb_pingping.csv, set: ["topology.dims=[2,2,2]", "topology.wrap=false"]}
