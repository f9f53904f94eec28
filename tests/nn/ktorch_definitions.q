/ The ways to write a module, a loss or an optimizer, and what is said when one is wrong.
\l helpers/library.q

wanted:`in`out`bias!(4;2;0b)
same:{[definition] .check.match["options module enlist",definition;wanted]}
same each(
  "(`linear;4;2;0b)";
  "(`linear;`name;4i;2h;0b)";
  "(`linear;`in`out`bias!(4;2;0b))";
  "(`linear;4;((`out;2);(`bias;0b)))";
  "(`linear;(`out;2;`in;4;`bias;0b))";
  "(`linear;9;2;(`in;4;`bias;0b))");
.check.match["options module(`linear;4;2;0b)";wanted]

tree:(`sequential`top;enlist(`linear;`first;4;2);`relu)
defined:([]depth:0 1 1;module:`sequential`linear`relu;name:`top`first`1)
.check.match["select depth,module,name from module module tree";defined]
.check.match["module[module tree]~module module((0;`sequential`top);(1;(`linear;`first;4;2));(1;`relu))";1b]
.check.match["seq(`sequential`top;(`linear;`first;4;2);`relu)";@[tree;2;enlist]]
.check.match["parmnames module tree";`first.weight`first.bias]
.check.match["m:module tree; training(m;0b); forward(m;1 2 3 4f); training m";0b]

/ Only what differs from its default, where one default depends on another option.
changed:{module[(module enlist x;0b)]`options}
.check.match["changed(`maxpool2d;2;2)";(enlist`size)!enlist 2]
.check.match["changed(`maxpool2d;2;1 2)";`size`stride!(2;1 2)]
.check.match["options module enlist(`drop;1b)";`p`inplace!(.5;1b)]

/ Every declaration reads what it writes.
{[row] kind::row; .check.match["options module enlist kind`module`options";row`options]}each help`module;
{[row] kind::row; .check.match["options loss kind`module`options";row`options]}each help`loss;
{[row] kind::row; .check.match["first options opt(kind`optimizer;();kind`options)";row`options]}each help`optimizer;
.check.true["all 0<count each exec forms from help`function"]

.check.fails["module`linaer";"module: unknown module `linaer; did you mean `linear?"]
.check.fails["module`linear";"module: linear: in (input features; 0N to infer) is missing; the options are (in;out;bias=1b)"]
.check.fails["module enlist(`linear;4;2;`bais,0b)";"module: linear: unknown option `bais; did you mean `bias?"]
.check.fails["module enlist(`linear;4;2.5)";"module: linear: out must be a long, got the float 2.5"]
.check.fails["module enlist(`linear;0;2)";"module: linear: in must be at least 1, got 0"]
.check.fails["module enlist(`linear;4;2;1b;1b)";"module: linear: no option is left for the boolean 1b*"]
.check.fails["module enlist(`conv2d;1;2;3 3 3)";"module: conv2d: size must be 1 or 2 longs, got a list of 3 longs"]
.check.fails["module(`relu;`tanh;enlist`relu)";"module: relu is not a container*"]
.check.fails["module seq(`sequential;`relu`a;`tanh`a)";"module: sequential already has a child named `a"]
.check.fails["module((0;`sequential);(2;`relu))";"module: depth 2 cannot come here*"]
.check.fails["module 1000{(`seqnest;x)}/`relu`r";"module: modules nest past the limit of 100"]
.check.fails["loss`ce`avg";"loss: unknown reduce `avg; expected one of `none`mean`sum"]
.check.fails["opt(`sgd;();-1.)";"opt: lr must be at least 0, got -1"]
.check.fails["add(1 2;3 4;`x)";"add: argument 3 does not fit: got the symbol `x; the forms are (x;y;alpha=1;out?)"]

/ A second group starts from the options that the optimizer was made with.
o:opt(`sgd;first tensors:{tensor(x;`grad)}each 1 2e;.5e;.9)
opt(o;1;last tensors;.25)
.check.match["select lr,momentum from options o";([]lr:.5 .25;momentum:.9 .9)]
.check.fails["opt(o;1;first tensors;.125)";"opt: a parameter may be given to an optimizer only once"]
.check.fails["lr(o;-1.)";"lr: a rate must be finite and at least 0, got -1"]
.check.match["lr o";.5 .25]
.check.match["lr(o;2*lr o); lr o";1 .5]
.check.done[]
