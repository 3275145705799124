about: US dollars of 2014 for 40 Gb/s, from Besta and Hoefler's Slim Fly paper (second-hand). The NIC's price is assumed
currency: USD
switch: {fixed: -892.3, port: 350.4}
nic: 350.4
copper: {fixed: 23.084, metre: 16.316, longest: 7}  # its reach is assumed
optical: {fixed: 290.98, metre: 3.676}
watts_a_port: 2.8
