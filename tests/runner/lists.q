/ Building, indexing, searching and amending lists and dictionaries.
\l helpers/check.q
is:.check.match;near:.check.close;true:.check.true;fails:.check.fails

/ Join
is["(1,2 3;1 2,`a;\"a\",1.5;(),1;(0#0),`a)";(1 2 3;(1;2;`a);("a";1.5);enlist 1;enlist`a)]
is["type 1,1i";0h]
is["(`a`b!1 2),`b`c!(`x;4)";`a`b`c!(1;`x;4)]
is["raze(1 2;3;();4 5)";1 2 3 4 5]
is["raze(`a`b!1 2;`b`c!3 4)";`a`b`c!1 3 4]
is["(enlist[1;`a];count enlist 1 2;type enlist`a`b!1 2)";((1;`a);1;98h)]

/ Take and drop
is["(5#1 2;-3#1 2;2#`a;0#1.;2#0#0)";(1 2 1 2 1;2 1 2;`a`a;`float$();0N 0N)]
is["2 3#1 2";(1 2 1;2 1 2)]
is["2 1 2#til 4";(enlist 0 1;enlist 2 3)]
is["(2 2 2 2#til 16)[1;0;1]";10 11]
is["(0N 2#til 5;2 0N#til 5)";((0 1;2 3;enlist 4);(0 1;2 3 4))]
is["1#(1;`a)";enlist 1]
is["(1#`a`b!1 2;`b`z#`a`b!1 2)";(enlist[`a]!enlist 1;`b`z!2 0N)]
is["(1_1 2 3;-2_1 2 3;9_1 2;1 2 3_1)";(2 3;enlist 1;0#0;1 3)]
is["1 3_\"abcde\"";("bc";"de")]
is["(1_d;`a _ d;`a`z _ d;(d:`a`b!1 2)_`a)";4#enlist enlist[`b]!enlist 2]
is["2 cut til 5";(0 1;2 3;enlist 4)]
is["(2 sublist 1 2 3;9 sublist 1 2;-1 sublist 1 2;1 5 sublist 1 2 3)";(1 2;1 2;enlist 2;2 3)]
fails["3 1_til 5";"domain"]
fails["2 0 2#1";"domain"]
fails["(`a`b!1 2)_`a`b";"type"]
fails["1.5#1";"type"]

/ Index
grid:(1 2 3;4 5 6)
is["(grid 1;grid[1;2];grid[;0];grid[1 0;0 1];grid . 0 1;grid@0)";(4 5 6;6;1 4;(4 5;1 2);2;1 2 3)]
is["10 20 30@(0;(1 2;0))";(10;(20 30;10))]
is["(1 2@5;`a`b@-1;\"ab\"@2;grid 2;1 2@0N)";(0N;`;" ";0#0;0N)]
is["`no`yes 01b";`no`yes]
is["(`a`b!1 2)`b`z";2 0N]
is["(`a`b!(1 2;3 4))[`b;0]";3]
is["(`a`b!(1 2;3 4))[;1]";`a`b!2 4]
is["((\"ab\";\"cd\")!1 2)\"cd\"";2]
is["10 20@`a`b!1 0";`a`b!20 10]
is["(`s#1 5!`low`high)0 1 4 9";``low`low`high]
fails["1 2@1.";"type"]
fails["(`a`b!1 2)0";"type"]
fails["1 2!1 2 3";"length"]

/ Amend
is["@[1 2 3;0 2;neg]";-1 2 -3]
is["@[1 2 3;0 2;+;10 20]";11 2 23]
is["@[`a`b!1 2;`b`c;:;8 9]";`a`b`c!1 8 9]
is["v:1 2;(@[`v;0;{x+y};5];v)[0]";`v]
is["v";6 2]
is[".[grid;1 0;:;0]";(1 2 3;0 5 6)]
is[".[grid;(::;1);neg]";(1 -2 3;4 -5 6)]
is[".[1 2;();,;3]";1 2 3]
is["grid";(1 2 3;4 5 6)]
is["@[1 2;(::;0);10+]";21 12]
fails["@[1 2;0;:;`a]";"type"]
fails["@[1 2;::;til]";"type"]
fails["@[`v;0;{'\"no\"}]";"no"]
is["v";6 2]

/ Search
is["(5 6 5?5;5 6?7 6;(\"ab\";\"cd\")?\"cd\";(1;`a)?`a;(`a`b!1 2)?2)";(0;2 1;1;1;`b)]
is["(2 in 1 2;1 3 in 1 2;\"cd\"in(\"ab\";\"cd\");`a in`a;1 in())";(1b;10b;1b;1b;0b)]
is["(`a`b!1 5)in 1 2";`a`b!10b]
is["(1 2. in 2;2. in 2+1e-13;2 2. except 2+1e-13)";(01b;0b;2 2.)]
fails["1 2?`a";"type"]
fails["1 2. in 2 3";"type"]
is["(1 3 3 5 bin 0 3 4 9;1 3 3 5 binr 0 3 4 9)";(-1 2 2 3;0 1 3 4)]
is["(where 0110b;where 2 0 1;where`a`b!01b)";(1 2;0 0 2;enlist`b)]
is["(distinct 3 1 3;distinct(1;`a;1;1.);distinct 0n 0 0n -0.)";(3 1;(1;`a;1.);0n 0)]
is["group`b`a`b";`b`a!(0 2;enlist 1)]
is["(1 2 3 2 except 2;1 2 3 inter 3 1 9;1 2 union 2 3)";(1 3;1 3;1 2 3)]
is["1 2 cross 3";(1 3;2 3)]
is["1 2 cross`a`b";((1;`a);(1;`b);(2;`a);(2;`b))]

/ Order
is["(iasc 3 1 2 1;idesc 3 1 2 1;rank 3 1 2 1)";(1 3 2 0;0 2 1 3;3 0 2 1)]
is["(asc 2 0n -0w -1;asc`b`ab`a;desc 1 3 2;asc(\"b\";\"ab\";\"aa\"))";(0n -0w -1 2;`a`ab`b;3 2 1;("b";"aa";"ab"))]
is["(asc`a`b!2 1;desc`a`b!1 2)";(`b`a!1 2;`b`a!2 1)]
is["asc(7*til 1000)mod 1000";til 1000]
is["desc -500.+(7*til 1000)mod 1000";499.-til 1000]
is["2 xrank 9 1 8 2";1 0 1 0]
is["attr each(asc 2 1;`s#1 2;`u#2 1;`g#1 1;`p#2 2 1;1 2;`#`s#1 2)";`s`s`u`g`p``]
is["v:`s#1 2;v,:3;a:attr v;v,:0;(a;attr v)";`s`]
fails["`s#2 1";"s-fail"]
fails["`u#1 1";"u-fail"]

/ Rearranging
is["(til 3;til 0;first 4 5;last 4 5;first 0#0;first`a`b!1 2;count 7)";(0 1 2;0#0;4;5;0N;1;1)]
is["(reverse 1 2 3;1 rotate 1 2 3;-1 rotate 1 2 3)";(3 2 1;2 3 1;3 1 2)]
is["(prev 1 2 3;next 1 2 3;2 xprev 1 2 3)";(0N 1 2;2 3 0N;0N 0N 1)]
is["(flip grid;flip(1 2;`a))";((1 4;2 5;3 6);((1;`a);(2;`a)))]
is["(key`a`b!1 2;value`a`b!1 2;key 1 2)";(`a`b;1 2;`long)]
fails["flip(1 2;1 2 3)";"length"]
fails["til -1";"domain"]

/ Enumerations
domain:`x`y
is["(type e;value e;\"j\"$e;key e:`domain$`y`x`y)";(20h;`y`x`y;1 0 1;`domain)]
is["(e=`y;e in`x`z;string e 0;type e 0)";(101b;010b;enlist"y";-20h)]
is["e,:`x;(type e;count e)";(20h;4)]
is["\"j\"$`domain?`z`x";2 0]
is["domain";`x`y`z]
is["domain[1]:`w;value e";`w`x`w`x]
fails["`domain$`absent";"cast"]

.check.done[]
