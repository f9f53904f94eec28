/ Files, CSV, serialisation and system commands.
\l helpers/check.q
is:.check.match;near:.check.close;true:.check.true;fails:.check.fails

folder:first system"mktemp -d"
file:{hsym`$folder,"/",x}

/ Text and bytes
is["file[\"new/lines.txt\"]0:(\"one\";\"\";\"three\");read0 file\"new/lines.txt\"";("one";"";"three")]
is["(hcount;read1)@\\:file[\"deep/er/raw\"]1:0x00ff10";(3;0x00ff10)]
is["read1(file\"deep/er/raw\";1;1)";enlist 0xff]
is["(key file\"\";key file\"deep/er/raw\";key file\"absent\")";(`deep`new;file"deep/er/raw";())]
is["key hdel file\"deep/er/raw\"";()]
fails["read0 file\"absent\"";"*absent. OS reports: No such file or directory"]
is["(\"h x\";2 1 1)1:0x0100ff070200ff08";(1 2h;0x0708)]
is["(enlist 4;enlist\"i\")1:0x00000102";enlist enlist 258i]

/ CSV
is["(\"MJ\";enlist\",\")0:(\"month,n\";\"1950-03,7\";\"1950-04,\")";([]month:1950.03 1950.04m;n:7 0N)]
is["(\"S F*\";\"|\")0:(\"ab|skip|1.5|xy\";\"cd|skip\")";(`ab`cd;1.5 0n;("xy";""))]
is["(\"JS\";\",\")0:\"3,ab\"";(3;`ab)]
file["quoted.csv"]1:"name,n\r\n\"a,\"\"b\"\"\",1\r\nplain,2";
is["(\"*J\";enlist\",\")0:file\"quoted.csv\"";([]name:("a,\"b\"";"plain");n:1 2)]
is["(\"J*\";\",\";1)0:(\"1,\\\"up\";\"down\\\"\")";(enlist 1;enlist"up\ndown")]
is["(\"JS\";2 3)0:(\"12abc\";\" 7de \")";(12 7;`abc`de)]
is["\"S=&\"0:\"ab=12&cd=34\"";(`ab`cd;("12";"34"))]
mixed:([]d:2024.01.02 0Nd;s:`ab`cd;t:("x,y";"pq");f:0.5 2)
is["csv 0:mixed";("d,s,t,f";"2024-01-02,ab,\"x,y\",0.5";",cd,pq,2")]
is["(\"DS*F\";enlist csv)0:save file\"mixed.csv\"";mixed]

/ Data files
nested:([]name:`a`b;options:(`rate`size!(0.1;3);()!());weights:(2 2#1e;0#0e))
{is["get file[\"data\"]set ",x;value x]}each("nested";"1!nested";"til 5";"`a`b";"2.5";"{x+1}");

/ A general list comes back with type 77h, and what is made from it has type 0h.
mapped:get file["matrix"]set 2 2#1 2 3 4
is["type each(mapped;mapped 0;1#mapped;mapped,mapped;neg mapped;-9!-8!mapped)";77 7 0 0 0 0h]
is["(mapped;sum mapped;flip mapped;.Q.ty mapped)";((1 2;3 4);4 6;(1 3;2 4);"J")]
is["{x[0;0]:9;(type x;x)}get file\"matrix\"";(0h;(9 2;3 4))]
is["{x,:enlist 5 6;(type x;count x)}get file\"matrix\"";(0h;3)]
is["type each get each(file[\"mixed\"]set(1 2;\"ab\");file[\"empty\"]set())";77 0h]

/ Serialisation. The bytes are spelled out from the format: header, type, attribute, count, items.
is["-8!258h";0x010000000b000000,0xfb,0x0201]
is["-8!`s#`a`bc";0x0100000013000000,0x0b01,0x02000000,0x6100626300]
is["-8!(1b;\"\")";0x0100000016000000,0x0000,0x02000000,0xff01,0x0a0000000000]
is["-22!til 10";8+6+80]
{is["-9!-8!",x;value x]}each("nested";"(+;neg;{x-y}[;1];+/;(::))";"2#0Ng";"(0Np;2024.01m;09:00 10:00)");
domain:`p`q
is["-9!-8!`domain$`q`p";`q`p]
is["attr -9!-8!`s#1 2!3 4";`s]
fails["-9!-1_-8!til 3";"badmsg"]
fails["-9!0x010000000e0000000700ffffff7f";"badmsg"]

/ System commands
file["loaded.q"]0:("\\d .loaded";"answer:6*";"  7";enlist"\\";"answer:0");
is["system\"l \",folder,\"/loaded.q\";(.loaded.answer;system\"d\")";(42;`.)]
is["system\"echo one; echo two\"";("one";"two")]
fails["system\"exit 3\"";"os"]
is["`KILN_TEST_VARIABLE setenv\"set\";getenv each`KILN_TEST_VARIABLE`KILN_UNSET";("set";"")]
is["n:0;type each system each(\"t n+:1\";\"ts n+:1\";\"ts:5 n+:1\")";-7 7 7h]
is["n";7]
true["8000000<=last system\"ts til 1000000\""]
is["home:system\"cd\";system\"cd \",folder;r:`loaded.q in key`:.;system\"cd \",home;r";1b]
is["last` vs hsym .z.f";`files.q]

system"rm -r ",folder;

.check.done[]
