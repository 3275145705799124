about: Cray MPICH on Slingshot-10; eager, segmented and rendezvous in software
extends: cray-mpich
sources:
  spock: HPE's talk on Cray MPICH for OLCF's Spock, 2021
  rxm: libfabric's rxm provider
  verbs: derived from the Spock talk's default timer of 6, by InfiniBand's table of RNR delays
eager_limit: !spock 16364
segmented_limit: !spock 262144
largest_segment: !rxm 65535
header: !rxm 64 B
rendezvous: {scheme: !rxm get}
unexpected: {buffers: !assumed 4096, retry_delay: !verbs 80 us}
variables:
  FI_OFI_RXM_BUFFER_SIZE:
    {sets: mpi.eager_limit, syntax: c-number, least: 64, safe_up_to: 2147483647, buffers: !assumed 4096, needs: [remote]}
  FI_OFI_RXM_SAR_LIMIT: {sets: mpi.segmented_limit, syntax: c-number, needs: [remote, beyond-eager]}
  FI_VERBS_MIN_RNR_TIMER:
    sets: mpi.unexpected.retry_delay
    syntax: choice
    values: [0=655.36ms, 1=10us, 2=20us, 3=30us, 4=40us, 5=60us, 6=80us, 7=120us, 8=160us, 9=240us, 10=320us,
             11=480us, 12=640us, 13=960us, 14=1.28ms, 15=1.92ms, 16=2.56ms, 17=3.84ms, 18=5.12ms, 19=7.68ms,
             20=10.24ms, 21=15.36ms, 22=20.48ms, 23=30.72ms, 24=40.96ms, 25=61.44ms, 26=81.92ms, 27=122.88ms,
             28=163.84ms, 29=245.76ms, 30=327.68ms, 31=491.52ms]
    needs: [retries]
