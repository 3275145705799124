# What the three bids share. All prices are made up.
sources: {bid: a made-up quote}
node: {cores: 64}
cost: !bid {currency: EUR, node: 18000, cable: 250, years: 5, support: 6%, kwh: 0.2}
power: !bid {node: 900 W, nic: 25 W}
