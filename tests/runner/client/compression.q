/ Messages that KX's C library has compressed. The third argument is the command that does it.
\l runner/client/start.q

values:(til 1000;3000000#0x00;5000#"abcabd";100000?3;([]sym:9999#`a`b`c;price:9999?1 2 3f);2000#enlist"text")
values,:{(2000+rand 5000)#raze(200?40)#'200?(1+rand 9)?0x00}each til 300
file:{`$":",folder,"/",string x}
file[`values]1:-8!values;
system .z.x 2;
packed:read1 each file each til count values
is["distinct packed[;2]";1#0x01]
true["values~{last -9!x}each packed"]

h:hopen port
note:{seen,:enlist x}
seen:()
true["{neg[h](`raw;x;count x)}each packed;h\"\";values~seen"]
is["seen:();h(`raw;packed 0;100);seen";1#values]
is["neg[h](`raw;@[packed 0;1;:;0x02];9999);h[]";("note";values 0)]

shorten:{[bytes;size] (4#bytes),littleEndian[size],8_size#bytes}
is["distinct{@[-9!;shorten[packed 0;x];::]}each 9_til count packed 0";enlist"badmsg"]
.check.done[]
