/ The life of a handle, through each entry point.
\l helpers/library.q

/ A freed handle stays stale, whatever is made afterwards.
a:tensor 1 2; free a; b:tensor 7 8
.check.fails["tensor a";"stale pointer"]
.check.fails["free a";"stale pointer"]
.check.match["mapped each(a;b;1;`b;sum)";01000b]
.check.fails["free(b;a)";"stale pointer"]
.check.fails["free(b;1)";"free: each item must be a handle, got the long 1"]
.check.match["tensor b";7 8]
.check.match["free(b;b); mapped b";0b]
.check.match["d:`x`y!(tensor 1;tensor 2); free d; mapped each d";`x`y!00b]

a:tensor 1 2; b:addref a; free a
.check.match["tensor b";1 2]
.check.match["use[b;b]; tensor b";1 2]
.check.match["use[b;3 4e]; tensor b";3 4e]
.check.match["use[b;c:tensor 5]; (tensor b;mapped c)";(5;not .test.manual)]
.check.match["(mapped b;return b)";(not .test.manual;5)]

/ A model takes over its parts only through fns, and only if it succeeds.
net:module enlist(`linear;2;1); l:loss`mse; o:opt(`sgd;net)
.check.fails["model(net;l;o;o)";"model: a model has one optimizer, and two were given"]
.check.match["mapped each(net;l;o)";111b]
.check.match["m:model(o;net;l); mapped each(net;l;o)";3#not .test.manual]
.check.match["class each(tensor 1;module`relu;loss`ce;opt`sgd;m)";`tensor`module`loss`optimizer`model]

/ A function from 2: has the type of a foreign handle, but is not one.
.check.fails["size tensor";"size: * got a foreign object"]

.check.match["t:tensor 1; free(); mapped t";not .test.manual]
.check.match["free[]; count obj[]";0]

if[.test.manual;
  .check.match["t:tensor 1; (type t;type each t)";(0h;enlist -7h)];
  .check.match["{tensor x;}each til 3; count obj[]";4]];

if[not .test.manual;
  .check.match["t:tensor 1; type t";112h];
  .check.match["{tensor x;}each til 3; count obj[]";1];
  .check.match["held:`a`b!(t;t); t:0; count obj[]";1];
  .check.match["held:0; count obj[]";0];
  / fns never takes over, or wholesale frees, a handle that q manages.
  manual:(`ktorch 2:(`fns;1))[];
  .check.match["t:tensor 1 2; manual[`return]t; manual[`free][]; tensor t";1 2]];

system"l kiln.q"
.check.match["type .kiln.tensor 1";112h]
.check.done[]
