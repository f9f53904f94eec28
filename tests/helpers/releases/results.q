/ Prints the columns and keys, with their types, of each table and dictionary that Kiln gives.
\l helpers/releases/facts.q

t:ticks[0;40]
x:.kiln.tensor(2 3#1 2 0 4 5 6e;`grad)
d:.kiln.dict`a`b!(1 2e;3 4f)
net:network((`linear;`fc;3;2);(`batchnorm1d;`norm;2);(`linear;`head;2;2))
inputs:4 3#"e"$til 12
stepped:{[optimizer] m:modelOf[.kiln.clone net;`ce;optimizer]; .kiln.backstep(m;inputs;0 1 0 1); m}
m:stepped`adam

/ A state has further columns when it needs them.
odd:.kiln.clone net
.kiln.freeze(odd;`fc.bias)
.kiln.training(.kiln.child(odd;`norm);0b)
.kiln.to(.kiln.child(odd;`head);`half)
shared:.kiln.module enlist(`linear;2;2)
tied:.kiln.module`sequential
do[2;.kiln.module(tied;1;shared)]

fitted:{[outputs;loss;options]
  .kiln.fit[m:modelOf[perceptron outputs;loss;`sgd];t;(`x`epochs`quiet`callback!(`px`sym;1;1b;{row::x})),options];
  m}
classes:fitted[3;`ce;`y`metrics!`label`accuracy]
twoClasses:fitted[5;`ce;`y`metrics!(`label`venue;`accuracy)]
flag:fitted[1;`bcelogits;`y`metrics`validate!(`up;`accuracy`auc;.3)]
numbers:fitted[3;`mse;`y`metrics`validate!(`ret`vol`due;`mae`rmse`r2;.3)]
plan:.kiln.compile[numbers;::]

file:`$":",(scratch:first system"mktemp -d"),"/saved"
.kiln.save[file;net];
passed:{[pass;configure]
  configure(m;`dictionary`metrics!(1b;`loss`batchloss`accuracy`matches`predict`output));
  pass(m;inputs;0 1 0 1)}
/ Keys and types that depend on the machine are left out.
onCpu:{[byDevice] enlist[`cpu]#byDevice}

describe:{[code]
  shape:shapeOf["";value code];
  if[0=count shape;'code," gives no table or dictionary"];
  fact[code;shape]}
describe each(
  ".kiln.help[]";".kiln.help`backward";"onCpu .kiln.help`device";".kiln.help`function";".kiln.help`operator";
  ".kiln.help`option";".kiln.help`refused";".kiln.help`tensor";".kiln.help`linear";".kiln.help`ce";".kiln.help`adam";
  ".kiln.help`fit";".kiln.help net";"delete options from .kiln.help`module";".kiln.help`loss";".kiln.help`optimizer";
  ".kiln.options[]";".kiln.options x";".kiln.options .kiln.opt m";".kiln.setting[]";"onCpu .kiln.seed[]";
  ".kiln.callbacks[]";".kiln.world[]";".kiln.obj[]";
  ".kiln.info x";".kiln.detail x";".kiln.info .kiln.sparse .kiln.detach x";".kiln.detail .kiln.sparse .kiln.detach x";
  ".kiln.dict d";".kiln.size d";".kiln.dtype d";".kiln.device d";".kiln.gradflag d";".kiln.tensor d";
  ".kiln.blocking x";".kiln.blocking .kiln.quantize(.kiln.detach x;`int8)";".kiln.expandgeometry(3 1;2 3 4)";
  ".kiln.module(net;1b)";".kiln.module(shared;1b)";".kiln.state net";".kiln.state shared";".kiln.state odd";".kiln.state tied";
  ".kiln.children net";".kiln.modules net";".kiln.moduletypes net";".kiln.parmtypes net";".kiln.gradflag net";
  ".kiln.dict .kiln.parms net";".kiln.dict .kiln.buffers net";".kiln.copyparms(net;.kiln.copyparms net)";
  ".kiln.batchnorm .kiln.clone net";".kiln.loss(.kiln.loss`ce;1b)";".kiln.state .kiln.loss`ce";
  ".kiln.opt(.kiln.opt m;1b)";".kiln.model(m;1b)";".kiln.state m";".kiln.train(m;1b)";".kiln.test(m;1b)";
  "passed[.kiln.run;.kiln.train]";"passed[.kiln.testrun;.kiln.test]";
  ".kiln.loadinto[perceptron 1;file;`check,1b]";".kiln.loadinto[net;file;::]";
  ".kiln.fit[modelOf[perceptron 1;`mse;`sgd];t;`x`y`epochs`quiet!(`px;`ret;1;1b)]";
  ".kiln.history numbers";".kiln.history classes";".kiln.history flag";"row";
  ".kiln.encoding numbers";".kiln.encode[numbers;t]";".kiln.predict[numbers;t]";".kiln.predict[twoClasses;t]";
  ".kiln.probabilities[classes;t]";".kiln.probabilities[twoClasses;t]";
  ".kiln.explain plan";".kiln.score[plan;t]";".kiln.score[plan;t 0]";
  ".kiln.score[.kiln.compile[classes;`probabilities,1b];t 0]");
{describe".kiln.state .kiln.opt stepped`",string x}each exec optimizer from .kiln.help`optimizer;
{if[count options:.kiln.options x;fact[".kiln.options`",string x;shapeOf["";options]]]}each exec module from .kiln.help`module;
system"rm -r '",scratch,"'";
exit 0
