/ What save writes, load gives back. test_checkpoint_files.py has the checks that need Python.
\l helpers/check.q
\l kiln.q

folder:first system"mktemp -d"
file:hsym`$folder,"/saved.safetensors"
copy:{.kiln.save[file;x]; .kiln.load file}
same:{back:copy x; (.kiln.class[x]~.kiln.class back)&.kiln.state[(x;1b)]~.kiln.state(back;1b)}
layer:{.kiln.module enlist x}

/ Tensors of every type, with what they know of themselves.
sameTensor:{all{x[y]~x z}[;x;copy x]each(.kiln.tensor;.kiln.size;.kiln.options)}
{[name] t::.kiln.tensor(2 3#0 1 2 3 4 5;name); .check.true["sameTensor t"]}each key .kiln.help`dtype;
.check.match[".kiln.tensor copy .kiln.tensor 0n 0w -0w 5e-324";0n 0w -0w 5e-324]
.check.match[".kiln.tensor copy .kiln.tensor 0N 0W";0N 0W]
.check.match[".kiln.tensor copy .kiln.tensor 7h";7h]
.check.match[".kiln.size copy .kiln.tensor(`zeros;2 0 3)";2 0 3]
.check.match[".kiln.defined copy .kiln.tensor[]";0b]
.check.match[".kiln.gradflag copy .kiln.tensor(1 2e;`grad)";1b]
.check.match[".kiln.tensor copy .kiln.transpose .kiln.tensor(1 2 3;4 5 6)";(1 4;2 5;3 6)]
.check.true["sameTensor .kiln.tensor(`complex;1 2.;3 4.)"]
.check.true["sameTensor .kiln.tensor((0 2e;3 0e);`sparse`grad)"]
.check.true["sameTensor .kiln.tensor(2 3 2 2#\"e\"$til 24;`channel2d)"]
.check.match[".kiln.vector copy .kiln.vector(1 2;3e;01b)";(1 2;3e;01b)]
.check.match[".kiln.vector copy .kiln.vector[]";.kiln.vector .kiln.vector[]]

/ Names keep their order, and may be any bytes, even those that the file uses itself.
odd:(`z;`a;`$"\377\376";`$"\376";`$"__metadata__";`$"__kiln__.z";`$"\"\\\n")!til 7
.check.match[".kiln.dict copy .kiln.dict odd";odd]
.check.true["same .kiln.module .kiln.seq(`sequential;(`linear;`$\"\\377\";2;2))"]

/ Every kind, with its example options.
small:`encoder`decoder`transformer!((`encoder;(4;2;8);2;4);(`decoder;(4;2;8);2);(`transformer;4;2;1;2;8))
kinds:select from .kiln.help[`module]where not module in(`callback,key small)
{[row] m::layer row`module`options; .check.true["same m /",string row`module]}each kinds;
{[definition] m::layer definition; .check.true["same m /",string first definition]}each small;
{[row] m::.kiln.loss row`module`options; .check.true["same m /",string row`module]}each .kiln.help`loss;
{[name] m::.kiln.opt(name;layer(`linear;2;2)); .check.match[".kiln.opt[(copy m;1b)]`options";.kiln.opt[(m;1b)]`options]}each exec optimizer from .kiln.help`optimizer;

/ Options that are tensors, or that JSON has no exact form for.
.check.true["same .kiln.loss(`ce;.25 .75e)"]
.check.true["same layer(`embed;3 2#1 2 3 4 5 6.;1b)"]
.check.true["same layer(`parmdict;`a`b!(1 2e;3))"]
.check.true["same layer(`zscore;.1 .2;.3 .4)"]
.check.true["same layer(`hardtanh;-0w;0w)"]
.check.match["0=(.1+.2)-.kiln.options[copy layer(`drop;.1+.2)]`p";1b]
.check.true["same layer(`transformer;4;2;`encoder`dlayers`dim!(.kiln.module .kiln.seq(`sequential;(`linear;4;4));1;8))"]

/ A size that is yet to be inferred stays so.
.check.true["same layer(`linear;0N;3)"]
.check.match[".kiln.size .kiln.forward(copy layer(`linear;0N;3);2 5#1e)";2 3]

/ Flags, types, and what is shared.
net:.kiln.module .kiln.seq(`sequential;(`linear;`a;2;3);(`batchnorm1d;`b;3);(`drop;`c))
.kiln.to(net;`double); .kiln.freeze(net;`a.bias); .kiln.training(.kiln.child(net;`c);0b);
.kiln.forward(net;(1 2.;3 5.));
.check.true["same net"]
shared:layer(`linear;1;1;0b)
twice:copy .kiln.module(`sequential;shared;shared)
.check.match[".kiln.parm(twice;`0.weight;enlist enlist 3e); .kiln.evaluate(twice;enlist 1e)";enlist 9e]
.check.match[".kiln.freeze .kiln.child(twice;`0); .kiln.gradflag .kiln.parm(twice;`1.weight)";0b]
w:.kiln.tensor 1 2e
tied:copy layer(`parmdict;`a`b!(w;w))
.check.match[".kiln.parm(tied;`a;5 6e); .kiln.tensor .kiln.parm(tied;`b)";5 6e]

/ A model's optimizer holds its module's parameters again. Its options come too, but not its data.
net:.kiln.module .kiln.seq(`sequential;(`linear;`a;1;1);(`linear;`b;1;1))
o:.kiln.opt(`sgd;(net;`a);.5;.25); .kiln.opt(o;1;(net;`b);.125);
m:.kiln.model(net;.kiln.loss`mse;o)
.kiln.train(m;`batchsize`clipnorm`metrics!(3;1 0w;`loss`output)); .kiln.test(m;`batchsize;7);
.check.match["(.kiln.train;.kiln.test)@\\:(copy m;1b)";(.kiln.train;.kiln.test)@\:(m;1b)]
.check.match[".kiln.lr copy m";.5 .125]
.check.match["n:copy m; .kiln.opt(p:.kiln.opt n;2;()); .kiln.lr p";.5 .125 .5]

/ Loading leaves the generator alone, unless it is asked to restore it.
draw:{.kiln.tensor .kiln.tensor(`randn;3)}
.kiln.seed 1; first3:draw[]; second3:draw[];
.kiln.seed 1; draw[]; .kiln.save[file;net];
.check.match[".kiln.seed 1; .kiln.load file; draw[]";first3]
.check.match[".kiln.seed 2; .kiln.load(file;enlist[`random]!enlist 1b); draw[]";second3]

/ Code comes from the caller.
calling:.kiln.module .kiln.seq(`sequential;(`callback;`up;"{'`fromfile;x;y}");(`callback;"{'`again;x;y}"))
.kiln.save[file;calling];
double:{[m;x] .kiln.mul(x;2)}
given:{.kiln.load(file;enlist[`callbacks]!enlist x)}
.check.fails[".kiln.load file";"load: cannot load *saved.safetensors: *callbacks needs a function for `1`up"]
.check.fails["given enlist[`up]!enlist`double";"*needs a function for `1"]
.check.match[".kiln.evaluate(given`up`1!(`double;\"{[m;x] .kiln.add(x;1)}\");1 2e)";3 5e]
.check.fails["given`up`1!1 2";"load: callbacks must be a dictionary of functions*"]
part:layer(`callback;`inner;"{[m;x] '`fromfile}")
.kiln.save[file;layer(`transformer;4;2;`encoder`dlayers`dim!(part;1;8))];
.check.match[".kiln.options[given enlist[`inner]!enlist`double][`encoder;`options;`fn]";"double"]
part:layer(`callback;`inner;{[m;x] '`fromfile})
.kiln.save[file;layer(`transformer;4;2;`encoder`dlayers`dim!(part;1;8))];
.check.match[".kiln.evaluate(.kiln.child(given enlist[`inner]!enlist double;`encoder);1 2e)";2 4e]
.kiln.save[file;part];
.check.fails[".kiln.load file";"*code is never taken from a file*`inner"]
.check.match["m:given enlist[`inner]!enlist double; (.kiln.options[m]`fn;.kiln.evaluate(m;1 2e))";(double;2 4e)]

/ Arguments.
.check.match[".kiln.save[1_string file;w]";file]
.check.match[".kiln.tensor each .kiln.load each(1_string file;(file;::);(1_string file;::))";3#enlist 1 2e]
.check.fails[".kiln.save[1;w]";"save: the file must be a file symbol or a string, got the long 1"]
.check.fails[".kiln.save[file;1 2]";"save: what is saved must be a handle, got a list of 2 longs"]
.check.fails[".kiln.load(file;1)";"load: the options must be a dictionary or ::, got the long 1"]
.check.fails[".kiln.load(file;enlist[`randon]!enlist 1b)";"load: unknown option `randon; did you mean `random?"]
.check.fails[".kiln.load folder,\"/none\"";"load: cannot read */none: No such file or directory"]
.check.fails[".kiln.load folder";"load: cannot read *: it is not a regular file"]
.check.fails[".kiln.save[folder;w]";"save: cannot write *: it is not a regular file"]
.check.fails[".kiln.save[folder,\"/no/file\";w]";"save: cannot write */no/file: No such file or directory"]

/ What could not be loaded is not saved.
broken:layer(`linear;2;2); .kiln.freeze broken; .kiln.resize(.kiln.parm(broken;`bias);1);
.check.fails[".kiln.save[file;broken]";"save: cannot save *`bias of linear must be 2, got 1"]
.check.match[".kiln.tensor .kiln.load file";1 2e]

system"rm -r ",folder;
.check.done[]
