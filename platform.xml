<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><zone id="world" routing="Full">
<cluster id="c" prefix="n" suffix="" radical="0-511" speed="1Gf" bw="12.5GBps" lat="100ns"
 topology="FAT_TREE" topo_parameters="3;8,8,8;1,8,8;1,1,1" loopback_bw="100GBps" loopback_lat="0"/>
</zone></platform>
