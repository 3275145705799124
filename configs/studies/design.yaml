about: What can be built for 32 nodes of two NICs from switches of 16 ports, and what is each worth?
command: design
nodes: 32
nics: 2
radix: 16
budget: 260000
