about: US dollars of 2011, from Mudigonda et al. (second-hand); cables with their 25% more. The NIC's price is assumed
currency: USD
switch: {fixed: 0, port: 500}
nic: 500
copper: {fixed: 50, metre: 20, longest: 5}
optical: {fixed: 470, metre: 6.25}
