/ File handles, -11!, and the parts of the client that need no peer.
\l helpers/check.q
is:.check.match;true:.check.true;fails:.check.fails

folder:first system"mktemp -d"
path:{`$":",folder,"/",x}

h:hopen text:path"new/text"
is["(type h;h\"a\")";(-6h;h)]
is["h 0x6263";h]
is["neg[h]\"d\"";neg h]
neg[h](1#"e";"fg");
fails["h 1 2";"type"]
is[".z.H";`int$()]
hclose h
h:hopen string text
neg[h]"more";
hclose h
is["read0 text";("abcd";1#"e";"fg";"more")]
fails["h\"a\"";"*Bad file descriptor"]
fails["hopen`$\":\",folder";"*Is a directory"]
fails["hopen path[\"vector\"]set 1 2";"nyi"]

file:.[path"log";();:;()]
is["read1 file";0xff01000000000000]
is["(-11!file;-11!(-2;file))";0 0]
h:hopen file
h enlist(`f;`a;10);
hclose h
h:hopen file
h((`f;`b;20);"f[`c;30]");
hclose h
is["count get file";3]
fails["-11!file";"f"]
f:{seen,:y}
replayed:{seen::();n:-11!x;(n;seen)}
is[;(3;10 20 30)]each("replayed file";"replayed(-1;file)";"replayed(3;file)";"replayed(0W;file)");
is["replayed(2i;file)";(2;10 20)]
is["replayed(0;file)";(0;())]
is["replayed(-2;file)";(3;())]
.z.ps:{seen,:type x}
is["replayed file";(3;0 0 10h)]
\x .z.ps
fails["-11!(-3;file)";"domain"]
fails[;"type"]each("-11!1";"-11!(1.5;file)";"-11!text");
fails["-11!path\"absent\"";"*No such file or directory"]

/ The count in the header is ignored. A tail that is damaged is treated as one that is cut short.
bytes:read1 file
valid:{-11!(-2;path["other"]1:x)}
is["valid @[bytes;4;:;0x00]";3]
is["valid each(til 8)#\\:bytes";8#enlist 0 0]
is["valid each bytes,/:(0x0303;0x0700ffffff7f00;0x0b00010000006162)";3#enlist 3,count bytes]

/ Records that straddle the reader's blocks, and records that are larger than a block.
file set();
h:hopen file
sizes:(3000#997),3000000 1 5000000
h{(`g;x#0x01)}each sizes;
h enlist(`g;600000#`ab`cde);
hclose h
g:{seen,:count x}
is["replayed file";(3004;sizes,600000)]

/ The size, eight literal bytes, then a repeat that overlaps itself. The first failure repeats too
/ much, and the second repeats what has not been seen.
packed:{0x01000100,reverse[0x0 vs"i"$8+count x],x}
is["-9!packed 0x180000000004000a0000000707010006";10#0x07]
fails["-9!packed 0x180000000004000a0000000707010007";"badmsg"]
fails["-9!packed 0x180000000004000a0000000707015506";"badmsg"]
fails["-9!packed 0x0800000000";"badmsg"]
fails["-9!packed 0x0100004000";"limit"]

is["system\"t\"";0i]
\t 250 / a comment
is["system\"t\"";250i]
\t 0
is["system\"t\"";0i]
is["type system\"t 1+1\"";-7h]
fails[".z.ts";".z.ts"]

system"rm -r ",folder;
.check.done[]
