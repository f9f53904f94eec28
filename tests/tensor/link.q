/ link: what it shares, when it lets go, and that nothing writes through it.
\l helpers/check.q
\l kiln.q
{x set .kiln x}each key(`ktorch 2:(`fns;1))[];
\l helpers/odd_values.q
.odd.enterScratch[]
link:.kiln.link
readOnly:.check.fails[;"*: a linked tensor is read-only; clone it first"]

{sample::x; .check.match["tensor .kiln.link sample";x]}each(101b;0x01ff;"ab";1 0Nh;1 0Ni;1 0N;1 0Ne;1 0n;0#0f);
{.check.fails["link ",x;"link: x must be a vector of *"]}each("1f";"`a`b";"2 2#1f";"2#.z.d";"()";"tensor 1 2";"(::)");

/ Two links of one vector have one address, and two copies do not.
v:1 2 3 4f; a:link v; b:link v
.check.true["sptr[a]=sptr b"]
.check.true["sptr[a]<>sptr clone a"]

/ q copies a shared vector before it amends it.
v[0]:9f; v,:5f
.check.match["tensor a";1 2 3 4f]
.check.match["tensor mul(a;a)";1 4 9 16f]
.check.match["tensor mm(reshape(a;2 2);reshape(a;2 2))";(7 10f;15 22f)]

/ The vector lives as long as any view.
dropped:{[] before:.runner.objects[]; before:.runner.objects[]; {tensor reshape(link 0.5*til x;2 2);}each 20#4; .runner.objects[]-before}
.check.match["dropped[]";0]
kept:reshape(link 0.5*til 4;2 2); churn:{x#9f}each 100#4
.check.match["tensor kept";(0 .5;1 1.5)]

/ A refused write changes nothing, and a clone can be written.
e:1 -2 3 -4e; t:link e; square:reshape(t;2 2)
readOnly each("Abs(t;::)";"Neg(square;::)";"add(1 2e;1;t)";"fill(square;0)";"tensor(`zeros;9;t)";"resize(t;9)";
  "forward(module enlist(`relu;1b);square)";"uniform detach t");
.check.match["(size t;tensor t;e)";(enlist 4;1 -2 3 -4e;1 -2 3 -4e)]
.check.match["c:clone t; Neg(c;::); tensor c";-1 2 -3 4e]

/ Those that write several tensors find out before they write any.
net:module seq(`sequential;(`linear;2;2);(`embed;square;0b))
.kiln.save[`:other;module seq(`sequential;(`linear;2;2);(`embed;2;2))];
before:tensor parm(net;`0.weight)
readOnly".kiln.loadinto[net;`:other;::]"
o:opt(`sgd;net)
{backward Sum parm(net;x)}each`0.weight`1.weight;
readOnly"step o"
.check.match["tensor parm(net;`0.weight)";before]
.check.match["e";1 -2 3 -4e]

/ Training on links gives what training on copies does.
trained:{[wrap]
  seed 1;
  net:module seq(`sequential;(`conv1d;2;3;2);`flatten;(`linear;9;2));
  m:model(net;loss`ce;opt(`adam;net));
  train(m;`batchsize`shuffle;(2;1b));
  train(m;reshape(wrap"e"$sin til 40;5 2 4);wrap 0 1 1 0 1);
  do[3;train m];
  tensor parm(net;`0.weight)}
.check.match["trained link";trained tensor]

/ A saved tensor loads as an ordinary one.
.kiln.save[`:linked;square];
.check.match["c:.kiln.load`:linked; Neg(c;::); tensor c";(-1 2e;-3 4e)]

/ Every function gets linked tensors and views of them, alone, in place, as an output and at random.
pick:{x rand count x}
sweep:{[name;arity]
  vectors:(1 -2 3 .5e;1 -2 3 .5;1 0 1 0;1001b);
  bytes:-8!vectors;
  whole:link each vectors;
  links:whole,({reshape(x;2 2)}each whole),({narrow(x;0;1;2)}each whole),(vector 2#whole;dict`a`b!2#whole);
  others:(::;0;1;2;.5;1b;2 2;1 2e;2 2#1e;2 2#1f;4#1e;`:other;tensor 2 2#1e;module enlist(`relu;1b);module enlist(`drop;.5;1b));
  argument:{[links;others;chance] pick$[chance>rand 1f;links;others]}[links;others];
  fixed:raze{(x;(x;::);(x;x);(x;x;::);(x;x;x);(x;1);(x;1;::))}each links;
  calls:$[arity=1;enlist each fixed,{x each(2+rand 3)#.7 .4 .4 .4}each 60#enlist argument;{x each y#.6}[;arity]each 100#enlist argument];
  {[name;arguments] .odd.trace[name;arguments]; .[.kiln name;arguments;::];}[name]each calls;
  .odd.resetSettings[];
  bytes~-8!vectors}
{.check.true"sweep[`",string[x`function],";",string[x`arity],"]"}each select from .kiln.help[`function]where function<>`free;
.odd.leaveScratch[]
.check.done[]
