about: Which of three bids does most of a centre's work for the money?
command: compare
workloads:
  - cg:ranks=256,cells=48,compute=40us,iterations=3
  - halo3d:ranks=256,size=32KiB,compute=50us,iterations=3
  - fft:ranks=256,size=8KiB,compute=60us,iterations=2
shares: [45, 35, 20]
on: [tender/infiniband.yaml, tender/slingshot.yaml, tender/ethernet.yaml]
jobs: tender/jobs.txt
ppn: 2
