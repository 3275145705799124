about: What can be built for 128 nodes from switches of 16 ports, and what is each worth?
command: design
nodes: 128
radix: 16
budget: 250000
