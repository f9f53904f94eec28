/ Calling an extension. KILN_TEST_EXTENSION names the library built from extension.cpp.
\l helpers/check.q
is:.check.match;near:.check.close;true:.check.true;fails:.check.fails

library:`$getenv`KILN_TEST_EXTENSION
api:(library 2:(`functions;1))[]
key[api]set'value api;

is["type each api";key[api]!count[api]#112h]
is["(library 2:`subtract,2)[5;3]";2]
is["(subtract[10]1;subtract[;1]10;10 20 subtract'1 2;(subtract/)9 1 2)";(9;9;9 18;6)]
is["eighth . til 8";7]
fails["subtract[1;2;3]";"rank"]
fails["library 2:(`absent;1)";"absent"]
fails["`no_such_library 2:(`f;1)";"*no_such_library.so*"]

/ Results and errors
is["nothing[]";(::)]
is["count@[complain;5000#\"x\";::]";5000]
is["@[complain;\"first\";::];nothing[]";(::)]

/ Arguments arrive by reference.
v:til 3
is["(same[v;v];same[v;til 3];{same[x;v]}v;same[first(v;1);v])";1011b]

/ A general list of one long, which is ktorch's handle, stays general wherever it goes.
h:handle 7
is["type each(h;{x}h;first(h;h);(`a`b!(h;1))`a;last handle each 1 2;first enlist h)";6#0h]
is["d:()!();d[`k]:h;d[`j]:h;type d`j";0h]
is["(type h,h;count h,h;h+0)";(0h;2;enlist 7)]
is["type -9!-8!h";0h]

/ Tables built in C keep their general columns.
is["type each flip built[]";`name`options!11 0h]
is["built[][`options]";2#enlist(`symbol$())!()]
is["type(select from built[]where name=`b)`options";0h]

/ Calls back into q
triple:{3*x}
is["(callBack[\"triple\";2];callBack[\"{x+1}\";2];callBack[\"value\";\"1+1\"];callBack[\"enlist\";1])";(6;3;2;enlist 1)]
is["(callBack2[\"~\";1;1];callBack2[\"$\";9h;1];callBack[\".Q.s1\";1 2])";(1b;1f;"1 2")]
is["{$[x=0;0;1+callBack2[\"@\";.z.s;x-1]]}20";20]
fails["callBack[\"{'x}\";`inner]";"inner"]
fails["{callBack2[\"@\";.z.s;x]}0";"stack"]

/ A foreign object is destroyed as soon as its last reference goes.
is["f:foreign[];(type f;.Q.s1 f;alive[])";(112h;"foreign";1)]
is["g:(f;`a`b!(f;1));f:0;alive[]";1]
is["g:0;alive[]";0]
is["foreign[];alive[]";0]
is["{foreign[];alive[]}[]";0]
is["{local:foreign[];alive[]}[]";1]
is["@[{local:foreign[];'\"no\"};0;{alive[]}]";0]
is["do[3;foreign[]];alive[]";0]
is["{x~x}foreign[]";1b]
fails["-8!foreign[]";"type"]
fails["foreign[]1";"type"]
is["alive[]";0]

.check.done[]
