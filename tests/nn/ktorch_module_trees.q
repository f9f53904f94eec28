/ Writing, extending, inspecting and running trees of modules.
\l helpers/library.q

nested:(`sequential;1#`relu;enlist(`linear;1;2);(`seqnest`a;1#`tanh))
pairs:((0;`sequential);(1;`relu);(1;(`linear;1;2));(1;`seqnest`a);(2;`tanh))
.check.match["dv nested";pairs]
.check.match["tree pairs";nested]
.check.match["tree(0;`relu)";1#`relu]
.check.match["dv`relu";enlist(0;`relu)]
.check.match["seq`a`b`c";(`a;1#`b;1#`c)]
.check.fails["tree((0;`a);(2;`b))";"tree: depth 2 cannot come here*"]
.check.fails["tree{(x;`a)}each til 1000";"tree: modules nest past the limit of 100"]

net:{module(`sequential`s;enlist(`linear;`l;1;2);(`seqnest;`relu;enlist(`batchnorm1d;2)))}
m:net[]
.check.match["names m";`l`1`1.0`1.1]
.check.match["(names(m;1);names(m;`1))";2#enlist`0`1]
.check.match["childnames m";`l`1]
.check.match["childnames(m;`l)";`symbol$()]
.check.match["parmnames(m;3)";`weight`bias]
.check.match["buffernames(m;`1)";`1.running_mean`1.running_var`1.num_batches_tracked]
.check.match["{first exec module from module x}children[m]`1";`seqnest]
.check.match["inputmodule each modules m";`l`1`1.0`1.1!`linear`seqnest`relu`batchnorm1d]
.check.match["module[child(m;0)]`module`name";`linear`l]
.check.match["moduletypes m";``l`1`1.0`1.1!`sequential`linear`seqnest`relu`batchnorm1d]
.check.match["moduletypes(m;`relu)";1#`1.0]
.check.match["moduletypes(m;`relu`linear)";`l`1.0!`linear`relu]
.check.match["parmtypes m";`l.weight`l.bias`1.1.weight`1.1.bias!`linear`linear`batchnorm1d`batchnorm1d]
.check.match["(inputmodule m;outputmodule m;inputmodule module`sequential;outputmodule loss`ce)";`linear`seqnest``]
.check.match["(names;childnames;parmnames;buffernames)@\\:parms(m;`l)";4#enlist`weight`bias]
.check.match["dict buffers(m;`1.1)";`running_mean`running_var`num_batches_tracked!(0 0e;1 1e;0)]
.check.match["o:opt(`sgd;m); (names o;module module o)";(names m;module m)]
.check.fails["child(m;`ll)";"child: unknown child module `ll*"]
.check.fails["child(m;4)";"child: there is no module 4 among 4 descendants"]
.check.fails["names tensor 1";"names: the first argument must be a module, a model or an optimizer, got a tensor"]

/ Additions.
after:{[arguments] m::net[]; module enlist[m],arguments; 4_names m}
.check.match["after 1#`tanh";1#`1.2]
.check.match["after enlist(`seqnest`x;`tanh`y)";`1.x`1.x.y]
.check.match["after(1;(`linear;`z;2;2))";1#`z]
.check.match["after(0;`tanh)";1#`1.2]
.check.match["after enlist((2;`tanh);(1;`seqnest);(2;`relu))";`1.2`2`2.0]
.check.match["after enlist update depth+1 from state net[]";`s`s.l`s.1`s.1.0`s.1.1]
.check.match["after enlist state module`tanh`t";1#`1.t]
.check.match["part:module`tanh`t; after(1;part)";1#`t]
.check.match["part:module`tanh`t; after enlist part";1#`1.t]
.check.match["mapped part";not .test.manual]
m:net[]; before:state m; part:module`tanh`l
.check.fails["module(m;((1;`tanh);(1;`seqnest);(2;`linaer)))";"module: unknown module `linaer*"]
.check.fails["module(m;1;part)";"module: sequential already has a child named `l"]
.check.fails["module(m;3;`relu)";"module: batchnorm1d is not a container*"]
.check.fails["module(m;4;`relu)";"module: depth 4 cannot come here*"]
.check.fails["module(m;m)";"module: a module cannot contain itself"]
.check.match["(state m;mapped part)";(before;1b)]
.check.fails["module seq`sequential`modulelist";"module: modulelist only holds things*"]
.check.fails["module seq`fork`relu`relu`relu";"module: fork is full*"]
.check.fails["module seq`residual`relu";"module: residual needs a sequential here, got relu"]
.check.fails["module seq`recur`relu";"module: recur needs an lstm, a gru or an rnn here, got relu"]
.check.match["part:module(`encoderlayer;2;1;2); module enlist(`encoder;part;1); mapped part";not .test.manual]
.check.match["t:tensor 1 2e; p:module enlist(`parmdict;`a`b!(t;3e)); (mapped t;dict parms p)";(not .test.manual;`a`b!(1 2e;3e))]
.check.fails["module enlist(`parmdict;parms m)";"module: parmdict: the name of a tensor must be neither null nor dotted*"]
.check.match["parmnames module enlist(`parmdict;parms(m;`l))";`weight`bias]
.check.match["key options module enlist(`embed;2 2#1e)";`weight`freeze`padindex`maxnorm`p`scale`sparse]
.check.match["options module enlist(`parmdict;`a`b!1 2e)";`a`b!1 2e]
.check.match["key options`embedbag";`rows`cols`maxnorm`p`scale`mode`sparse`lastoffset`padindex]

/ Setting and freezing.
flags:{{gradflag parm(x;y)}[x]each parmnames x}
read:{tensor parm(m;x)}
.check.match["parm(m;`l.bias;3); read`l.bias";3 3e]
.check.match["buffer(m;`1.1.running_var;2 4e); tensor buffer(m;`1.1.running_var)";2 4e]
.check.fails["parm(m;`l.bias;1 2 3e)";"parm: `l.bias is 2, and cannot be set from 3"]
.check.fails["parm(m;`l.bais;1e)";"parm: unknown parameter `l.bais; did you mean `l.bias?"]
$[.test.manual;
  .check.match["n:net[]; parm(n;`new;1 2e); first parmnames module state n";`new];
  .check.fails["parm(m;`new;1 2e)";"parm: unknown parameter `new*"]];
.check.match["p:module`parmdict; parm(p;`w;1 2e); buffer(p;`n;3); (flags p;buffernames p)";(1#1b;1#`n)]
.check.match["freeze m; flags m";0000b]
.check.match["unfreeze(m;`l.bias`1.1.bias); flags m";0101b]
.check.match["freeze(m;`l.bias;5 6e); (flags m;read`l.bias)";(0001b;5 6e)]
.check.match["unfreeze(m;`l.bias`1.1.bias;(tensor 1 2e;0.)); read each`l.bias`1.1.bias";(1 2e;0 0e)]
.check.match["freeze(m;`l.bias`1.1.bias;vector(parm(m;`1.1.bias);parm(m;`l.bias))); read each`l.bias`1.1.bias";(0 0e;1 2e)]
.check.match["t:tensor 7e; freeze(m;`l.bias`1.1.bias!(t;8)); (mapped t;read`l.bias)";(not .test.manual;7 7e)]
.check.match["unfreeze(m;dict(`l.bias;4e)); (flags m;read`l.bias)";(0100b;4 4e)]
.check.match["unfreeze(parms m;`l.weight); flags m";1100b]
.check.fails["freeze(m;`l.bias`l.weight;(9e;1 2 3e))";"freeze: `l.weight is 2 x 1, and cannot be set from 3"]
.check.match["(flags m;read`l.bias)";(1100b;4 4e)]
.check.match["t:tensor 1e; unfreeze t; gradflag t";1b]
.check.fails["unfreeze tensor 1";"unfreeze: long values cannot have gradients"]

/ Modes.
m:module seq(`sequential;(`linear;`l;1;1);(`drop;1.)); parm(m;`l.weight;2); parm(m;`l.bias;1)
outcome:{(tensor x;gradflag x)}
.check.match["outcome forward(m;1#1e)";(1#0e;1b)]
.check.match["outcome nforward(m;1#1e)";(1#0e;0b)]
.check.match["outcome eforward(m;1#1e)";(1#3e;0b)]
.check.match["outcome kforward(m;1#1e)";(1#0e;1b)]
.check.match["training(m;0b); outcome kforward(m;1#1e)";(1#3e;1b)]
.check.fails["forward(m;1 2e)";"forward: linear needs*"]
.check.match["training m";0b]
.check.match["evaluate(m;`l;vector enlist tensor 1#2e)";1#5e]
.check.match["evaluate(m;(dict`a`b!(1#1e;1#2e);`b))";1#5e]
.check.match["{evaluate(m;1#x)}peach 1 2 3e";3 1#3 5 7e]
whole:{model(x;loss`mse;opt(`sgd;x))}clone m
.check.fails["evaluate whole";"evaluate: the model has no data: set it with test*"]
train(whole;2 1#1e;2 1#0e); test(whole;3 1#2e;3 1#0e);
.check.match["(tensor forward whole;tensor eforward whole;evaluate whole)";(2 1#0e;3 1#5e;3 1#5e)]

/ Inputs that ATen would trust.
run1:{[definition;inputs] evaluate enlist[module enlist definition],inputs}
.check.fails["run1[(`embed;3;2);enlist 0 3]";"evaluate: the indices of embed must be from 0 to 2, got 3"]
.check.fails["run1[(`embedbag;3;2);(0 1 2;0 2 1)]";"evaluate: the offsets of embedbag must be a list that ascends from 0"]
.check.match["run1[(`embedpos;3;8);enlist 2 3 8#1e]";1 3 8#0e]
.check.match["evaluate(module(`residual;seq(`sequential;(`embedpos;3;8)));2 3 8#1e)";2 3 8#1e]
.check.fails["run1[(`embedseq;3;2;2);enlist 1 3#0]";"evaluate: embedpos needs sequences of at most 2*"]
.check.fails["run1[(`lstm;1;2);(1 1 1#1e;1 1 3#0e;1 1 2#0e)]";"evaluate: the hidden state must be a dense 1 x 1 x 2 of float*"]
.check.fails["run1[(`selfattention;2;1);(1 3 2#1e;2 2#0e)]";"evaluate: the mask must be at least 3 x 3, got 2 x 2"]
.check.fails["module enlist(`attention;5;2)";"module: attention: heads must divide 5, got 2"]
.check.fails["module enlist(`embed;1000000000;1000000000)";"module: embed: weight would take*"]
.check.fails["module enlist(`encoder;16384 1 16384;1000)";"module: *would take*"]
.check.done[]
