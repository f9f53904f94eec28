/ Closes on a message over the limit.
.z.pc:{-1"closed";}
neg[h](`raw;0x01000000ffffff7f;8)
