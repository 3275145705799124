about: US dollars of October 2026, from resellers' prices in a public market survey and from the MixNet paper (both second-hand)
currency: USD
# Each price is for one link of its technology's rate. A switch is priced by the port, whatever its radix.
sources:
  qm9700: the median of four resellers' prices for a QM9700 (30,923, 34,555, 38,008 and 38,400), over its 64 ports
  sn5600: the median of four for an SN5600 (55,250, 67,213, 76,500 and 89,445), over 128 links of 400 Gb/s
  cx7: the mean of two for a ConnectX-7 (1,599 and 1,750)
  twin: half the median of four for a twin-port multimode transceiver (550, 612, 1,102 and 1,384)
  mixnet: table 4 of the MixNet paper, at 400 Gb/s
copper: !assumed {fixed: 100, metre: 60, longest: 5}
optical:
  fixed: !assumed 40   # the fibre alone
  metre: !assumed 3
  transceiver: !twin 428.5
  nic_transceiver: !mixnet 659
watts_a_port: !assumed 15
watts_a_transceiver: !assumed 8
technologies:
  infiniband:
    switch: !qm9700 {fixed: 0, port: 566.9}
    nic: !cx7 1674.5
  roce:
    switch: !sn5600 {fixed: 0, port: 561.4}
    nic: !cx7 1674.5
  # No price was found for these two. One takes RoCE's, and the other MixNet's for any parts of 200 Gb/s.
  ultra-ethernet: !assumed
    switch: {fixed: 0, port: 561.4}
    nic: 1674.5
  slingshot: !assumed
    switch: {fixed: 0, port: 374}
    nic: 1079
    optical: {transceiver: 239, nic_transceiver: 239}
