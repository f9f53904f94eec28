/ Lambdas, projections, compositions, control and assignment.
\l helpers/check.q
is:.check.match;near:.check.close;true:.check.true;fails:.check.fails

/ Evaluation runs from right to left, through list items and arguments too.
is["2*3+4";14]
is["(n+1;n:5)";6 5]
is["{x,y}[n;n:7]";7 7]
is["n*n:3";9]

/ Lambdas
is["{x-y*z}[10;2;3]";4]
is["{z}[1;2;3]";3]
is["{[a;b]a-b}[5;1]";4]
is["{[]8}[]";8]
is["{x}[]";(::)]
is["{x;}1";(::)]
is["{[a;b;c;d;e;f;g;h]a+h}. til 8";7]
is["{$[x<2;1;x*.z.s x-1]}5";120]
fails["{x}[1;2]";"rank"]
shadowed:1
is["({shadowed:2;shadowed}[];shadowed)";2 1]
is["{shadowed::3}[];shadowed";3]
is["{shadowed+:1}[];shadowed";4]
is["{shadowed:0;shadowed::9;shadowed}[],shadowed";9 4]
fails["{shadowed:shadowed+1}[]";"shadowed"]
fails["{inner:1;{inner}[]}[]";"inner"]
is["{if[x;late:1];late}0b";()]

/ Projections
is["{x-y}[9]4";5]
is["{x-y}[;9]4";-5]
is["{x,y,z}[;2][1]3";1 2 3]
is["{x,y,z}[;;3][;2]1";1 2 3]
is["(10-)3";7]
is["-[;10]3";-7]
is["(1 2,')3 4";(1 3;2 4)]
is["(100+/)1 2";103]
is["{x+y}'[;10 20]1 2";11 22]
is["(1;;3)2";1 2 3]
is["(;`b;)[1;2]";(1;`b;2)]
is["type each({x};neg;+;{x+y}1;neg abs@;{x}';+/;+\\;-':;,/:;,\\:)";100 101 102 104 105 106 107 108 109 110 111h]

/ Compositions
double:{2*x}
is["(neg sum@)1 2";-3]
is["(1+double 3*)2";13]
is["(double 2 xexp)3";16f]
is["(sum double each)1 2";6]
is["(neg count::)1 2";-2]
is["(neg(+).)1 2";-3]
is["'[neg;+][1;2]";-3]

/ Names and handles apply too.
is["`double 4";8]
is["`double`double@\\:4";8 8]
is["0\"1+1\"";2]
is["(1\"\";2\"\")";1 2]
fails["-1 `a";"type"]
is["value(+;1;2)";3]
is["value(`double;2)";4]
is["value(\"{x-y}\";5;2)";3]

/ Control
is["$[0b;1;1b;2;3]";2]
is["$[0;1;0;2;3]";3]
is["$[1b;[n:1;n+1];'\"unreached\"]";2]
fails["$[01b;1;2]";"type"]
fails["$[1.5;1;2]";"type"]
is["n:0;if[1b;n+:1;n+:1];if[0b;n+:9];n";2]
is["n:0;do[4;n+:2];n";8]
is["n:1;while[n<100;n*:3];n";243]
is["{if[x;:`early];`late}each 10b";`early`late]
is["{do[9;while[1b;:x]];0}7";7]
is["{1+$[x;:`out;2]}each 10b";(`out;3)]
is["?[101b;1 2 3;0]";1 0 3]
is["?[10b;1;2.5]";1 2.5]

/ Signals and traps
fails["'\"custom\"";"custom"]
fails["{'x}`named";"named"]
fails["'1";"stype"]
fails["undefinedName";"undefinedName"]
is["@[{x+1};1;`no]";2]
is["@[{x+1};`a;{\"got \",x}]";"got type"]
is["@[{'x};`e;7]";7]
is[".[+;(1 2;1 2 3);::]";"length"]
is["@[`double;`a;::]";"type"]

/ Assignment
is["v:1 2;v,:3;v*:2;v%:4;v";0.5 1 1.5]
is["fresh,:5;fresh";enlist 5]
is["tally+:5;tally";5]
is["v:1 2;w:v;w[0]:9;w,:3;v";1 2]
is["v:10 20 30;v[0 2]:1 3;v[1]+:1;v";1 21 3]
is["v:0 0;v[0 0 1]+:1;v";2 1]
is["v:5 6 7;v@:2 0;v";7 5]
is["v:2 2#0;v[1;0]:5;v[;1]:7 8;v";(0 7;5 8)]
is["v:(1;`a);v[1]:2;v";1 2]
is["v:1 2;n:v[0]+:4;n";5]
is["d:`a`b!1 2;d[`c]:3;d[`a`z]+:10;d";`a`b`c`z!11 2 3 10]
is["d:()!();d[`a]:1;d";enlist[`a]!enlist 1]
is["d:`a`b!(1;`x);d[`a]:\"text\";d`a";"text"]
is["d:`a`b!1 2;d[]:`x`y;d";`a`b!`x`y]
is["d:`a`b!(`x`y!1 2;0);d[`a;`y]:9;d[`a]";`x`y!1 9]
is["{x[0]:9;x}1 2";9 2]
fails["v:1 2;v[0]:`a";"type"]
fails["v:1 2;v,:1.5";"type"]
fails["v:1 2;v[2]:0";"length"]
fails["v:1 2;v[0 1]:1 2 3";"length"]
fails["d:`a`b!1 2;d[`c]:`x";"type"]
is["d";`a`b!1 2]
fails["d:()!();d[`a]:`x`y!1 2;d[`b]:`p`q!1 2";"mismatch"]

/ Namespaces are dictionaries, and a global dictionary takes dots.
is["settings:`rate`size!1 2;settings.size";2]
is["settings.rate:5;settings";`rate`size!5 2]
is[".deep.er.value1:3;.deep[`er;`value1]";3]
is["key`.deep";``er]
is[".api:`f`g!(neg;{x+1});.api.g .api.f 3";-2]
is["`viaSet set 4;get`viaSet";4]
is["delete viaSet from`.;key`viaSet";()]
is["@[`.;`rooted;:;6];rooted";6]
\d .space
own:1
reader:{own}
here:system"d"
\d .
own:2
is["(.space.reader[];own;.space.here)";(1;2;`.space)]
is["system each(\"v .space\";\"f .space\")";(`here`own;enlist`reader)]

.check.done[]
