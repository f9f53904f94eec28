/ Literals and the lexical rules. Where it can, a check pins a literal by its type and number.
\l helpers/check.q
is:.check.match;near:.check.close;true:.check.true;fails:.check.fails

/ Numbers
is["type each(1b;0x2a;1h;1i;1;1j;1e;1f;1.;\"a\";`a)";neg 1 4 5 6 7 7 8 9 9 10 11h]
is["type each(01b;0x0102;1 2h;1 2i;1 2;1 2e;1 2f;1 2.5;\"ab\";`a`b)";1 4 5 6 7 8 9 9 10 11h]
is["(.5;5.;-.25;2e3;25e-2;1.5e+2)";(1 5 -1 2000 1 150)%2 1 4 1 4 1]
is["1e2e";"e"$100]
is["\"j\"$0x00ff1A";0 255 26]
is["\"j\"$0110b";0 1 1 0]
is["0x";`byte$()]
is["9223372036854775807";0W]
true["all null(0Nh;0Ni;0N;0Nj;0Ne;0n;0Nf;0Ng;0Np;0Nm;0Nd;0Nz;0Nn;0Nu;0Nv;0Nt;\" \";`)"]
is["\"j\"$(0Wh;0Wi;-0Wi)";32767 2147483647 -2147483647]
is["(0we;-0We;0w)";("e"$1%0;"e"$-1%0;1%0)]
is["null 1 0N 2.5";010b]
fails["40000h";"40000*"]
fails["12b";"12b"]
fails["1.5j";"1.5*"]

/ A minus sign belongs to a number unless it directly follows a noun.
is["5 -2";(5;neg 2)]
is["5-2";3]
is["5 - 2";3]
is["(5)-2";3]
is["5*-2";neg 10]
is["{x-1}3";2]

/ Times
is["\"j\"$(2000.01.31;2001.02m;01:02;00:01:02;00:00:01.5)";30 13 62 62 1500]
is["\"j\"$(0D00:00:01;1D;0D01;-0D00:00:00.000000007)";1000000000 86400000000000 3600000000000 -7]
is["\"j\"$(2000.01.02D;2000.01.01D00:01;2000.01.01D0)";86400000000000 60000000000 0]
is["\"f\"$2000.01.03T06:00";2.25]
is["type each(00:00:00.000000001;09:30t;09:30n;2000.01.01 0N;2000.01 2000.02m)";-16 -19 -16 14 13h]
is["\"j\"$00:01 00:01:30";60 90]
fails["2001.02.29";"2001.02.29"]

/ Text
is["\"j\"$\"\\n\\t\\r\\\\\\\"\\101\"";10 9 13 92 34 65]
is["count each(\"\";\"a\";\"ab\")";0 1 2]
is["string``a.b`c:d`:dir/f.txt`a_1";("";"a.b";"c:d";":dir/f.txt";"a_1")]
fails["\"open";"\""]
fails["\"\\q\"";"\\q"]

/ Lists and tables
is["type each(();(::);(1;`a);(1;2))";0 101 0 7h]
is["flip([]a:1 2;b:`c)";`a`b!(1 2;`c`c)]
height:3 4
is["cols([]height;2*height;height+1;neg height)";`height`x`height1`height2]
is["([k:1 2]v:3 4)";flip[enlist[`k]!enlist 1 2]!flip enlist[`v]!enlist 3 4]
fails["([]a:1 2;b:1 2 3)";"length"]
fails["([]a:1)";"rank"]

/ Comments, continuation lines and sequences
spread:1 2 / a trailing comment
/ a comment between lines

  ,3
is["spread";1 2 3]
/
spread:"a block comment is not run"
\
is["spread";1 2 3]
is["1;2;3";3]
is["1;2;";(::)]
is["count\"a /b\"";4]
is["(+/)1 2 / 3";3]

/ Syntax that q rejects
fails["(1;2";"("]
fails["1)";")"]
fails["-`a";"-"]
fails["+/1 2";"/"]
fails["count:1";"assign"]
fails["select:1";"assign"]
fails["{[til]1}";"assign"]
fails["height[0][0]:1";"assign"]
fails["{[a;b;c;d;e;f;g;h;i]1}";"params"]
fails["{",(";"sv{"v",string[x],":0"}each til 111),"}";"locals"]
fails["{",(";"sv{"v",string x}each til 111),"}";"globals"]
fails["{",(";"sv string 2+til 240),"}";"limit"]

.check.done[]
