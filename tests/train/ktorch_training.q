/ Training's options, and the mistakes that must not pass in silence.
\l helpers/library.q

regression:{[] seed 1i; net:module enlist(`linear;2;1); model(net;loss`mse;opt(`sgd;net;.1))}
x:10 2#.05*til 20
y:x mmu 2 -1f

m:regression[]
.check.match["(train(m;`batchsize);test(m;`batchsize`metrics))";(32;`batchsize`metrics!(100;enlist`loss))]
.check.fails["run m";"run: there is no data*"]
.check.match["train(m;`batchsize;4); train(m;x;y)";3]
.check.match["train(m;`droplast;1b); train(m;x;y)";2]
.check.fails["train(m;x;1_y)";"train: inputs and targets must have as many rows, got 10 and 9"]
.check.fails["train(m;`shuffle`batchsize;(1b;0))";"train: batchsize must be at least 1, got 0"]
.check.match["train(m;`shuffle`batchsize)";`shuffle`batchsize!(0b;4)]
.check.fails["test(m;`shuffle;1b)";"test: unknown option `shuffle*"]
.check.fails["train(m;`metrics;`acuracy)";"train: unknown metrics `acuracy; did you mean `accuracy?"]
.check.fails["train(m;`batchsize;11); run m";"run: droplast leaves no batch*"]

/ n targets meet n x 1 outputs one to one.
.check.close["mse(3 1#1 2 3e;1 2 4e)";"e"$1%3]
.check.fails["mse(3 2#1e;1 2 4e)";"mse: the target (3) does not fit the output (3 x 2)"]
m:regression[]
.check.close["\"e\"$testrun(m;x;y)";"e"$avg d*d:y-raze evaluate(m;x)]
.check.true["before:testrun m; do[200;run(m;x;y)]; testrun[m]<before%10"]

.check.fails["test(m;`metrics;`accuracy); testrun m";"testrun: accuracy is for classification*"]
.check.fails["evaluate(m;1 2)";"evaluate: linear needs reals or floats, got long values*"]
.check.fails["evaluate(m;1 2 3f)";"evaluate: linear needs 2 features in the last dimension, got 3"]
.check.fails["model(module enlist(`linear;2;1);loss`mse;opt`sgd)";"model: the optimizer holds none*"]

/ A pass that fails in its second batch leaves the data and the mode as they were.
net:module enlist(`linear;2;2)
m:model(net;loss`ce;opt(`sgd;net;0))
train(m;`batchsize;5); training(m;0b); inputs:tensor x; expected:run(m;inputs;10#0 1);
.check.fails["run(m;inputs;@[10#0 1;7;:;9])";"run: the target must be from 0 to 1, got 9"]
.check.match["(training m;size inputs;run m)";(0b;10 2;expected)]

.check.match["train(m;`dictionary`metrics;(1b;`matches`loss)); key run m";`matches`loss]
.check.match["train(m;`tensor;1b); class run m";`dictionary]
.check.match["train(m;`dictionary;0b); class run m";`vector]
.check.match["key model m";`module`loss`optimizer`train`test]
.check.match["train(m;`tensor`metrics;(0b;0#`)); run m";()]
.check.fails["train(m;`metrics;`loss`loss)";"train: the metric `loss is listed twice"]
.check.fails["train(m;`metrics;`hidden); run m";"run: the metrics need output 2, and the module gives 1"]
.check.fails["train(m;`metrics`hidden;(`loss;1b)); run m";"run: hidden is set, but*"]

/ The options, in order.
m:regression[]
names:`batchsize`task`tasks`droplast`hidden`shuffle`shufflecuda`shuffleseed`sync`clipgroup`clipnorm`clipvalue`tensor`dictionary`metrics
defaults:names!(32;0;1;0b;0b;0b;0b;0;0b;0b;::;::;0b;0b;enlist`loss)
.check.match["train m";defaults]
.check.match["train(m;0b)";`clipnorm`clipvalue _ defaults]
.check.match["test m";@[`batchsize`task`tasks`droplast`hidden`tensor`dictionary`metrics#defaults;`batchsize;:;100]]
.check.match["train(m;`clipnorm;3); train(m;`clipnorm`clipvalue)";`clipnorm`clipvalue!(3 2f;::)]
.check.match["train(m;`clipvalue;1); train(m;`clipnorm`clipvalue)";`clipnorm`clipvalue!(::;1f)]
.check.match["train(m;`clipnorm`clipvalue!(1 1;::)); model[m][`train]`clipnorm`clipvalue";(1 1f;::)]
.check.match["train(m;`clipgroup`clipnorm;(0b;())); (train m;clip m)";(defaults;::)]
.check.fails["train(m;`clipnorm;1 2 3)";"train: clipnorm must be a limit*"]
.check.fails["train(m;`clipvalue;-1)";"train: clipvalue must be at least 0, got -1"]
.check.fails["train(m;`task;1); run(m;x;y)";"run: task must be below tasks, got 1 and 1"]
.check.fails["train(m;`tasks;0W); run(m;x;y)";"run: task 1 has no batch*"]
.check.match["train(m;`task`sync`shuffle`shufflecuda;(0;1b;1b;1b)); type run(m;x;y)";-8h]

/ Rows held out of a slice stay out, and the caller's tensors are left alone.
m:regression[]
whole:tensor x
train(m;`batchsize`shuffle`metrics;(3;1b;`output));
.check.match["count run(m;narrow(whole;0;0;7);7#y)";7]
.check.match["tensor whole";x]

/ Clipping.
.check.fails["t:tensor 1 2e; free t; clip t";"stale pointer"]
.check.fails["clip(m;-1)";"clip: maxnorm must be at least 0, got -1"]
.check.fails["clip(m;1;0)";"clip: p must be above 0, got 0"]
.check.match["clip(tensor 1 2e;1)";0f]
.check.close["t:tensor(0 0f;`grad); backward(t;3 4); r:clip(vector(addref t;addref t);1); (r;grad t)";(5f;3 4%5+1e-6)]
.check.close["t:tensor(0 0e;`grad); backward(t;3 -4); clipv(t;1e300); grad t";3 -4e]

/ Parts may be replaced one at a time, but must belong together to train.
m:regression[]
net:module enlist(`linear;2;1)
model(m;addref net);
.check.fails["run(m;x;y)";"run: the optimizer holds none*"]
.check.fails["backstep(m;x;y)";"backstep: the optimizer holds none*"]
.check.fails["step m";"step: the optimizer holds none*"]
.check.close["model(m;opt(`sgd;net;0)); backstep(m;x;y)";"e"$avg d*d:y-raze evaluate(m;x)]
.check.fails["l:loss`mse; o:opt(`sgd;net); model(net;l;o;o)";"model: a model has one optimizer*"]
.check.match["mapped each(net;l;o)";111b]

/ Copying and averaging check everything first.
net:module enlist(`linear;2;1)
.check.match["copyparms(net;dict`weight`other!1 2)";`weight`bias!10b]
.check.fails["copyparms(net;dict`weight`bias!(5;1 2 3))";"copyparms: `bias must fit 1, got 3"]
.check.match["return parm(net;`weight)";enlist 1 1e]
.check.match["d:copyparms net; copyparms(net;dict`weight`bias!4 0); avgparms(net;d); dict[d]`weight`.n";(enlist 2.5 2.5e;2f)]
.check.fails["avgparms(net;dict enlist[`weight]!enlist 1 2#0e)";"avgparms: unknown key `bias*"]
.check.fails["avgparms(net;dict`weight`bias!(1 2#0e;0 0e))";"avgparms: `bias must be like its parameter*"]
.check.fails["copyparms opt`sgd";"copyparms: the optimizer has no parameters"]
.check.match["batchnorm net";(0#`)!0#0f]
net:module enlist(`batchnorm1d;2)
m:model(net;loss`mse;opt(`sgd;net))
run(m;x;x); train(m;`batchsize;9); before:state module m;
.check.fails["batchnorm m";"batchnorm: *batch of one row*"]
.check.match["state module m";before]
.check.fails["batchnorm(m;enlist[`b]!enlist .1)";"batchnorm: unknown batchnorm layer `b*"]

/ A callback may read the batch, and may edit or free the model, in the middle of a pass.
meddle:{[]}
scale:{[module;x] meddle[]; mul(x;parm(module;`w))}
meddled:{[rule]
  net:module enlist(`callback;`cb;`scale;(`parms;(`w;1f)));
  m::model(net;loss`mse;opt(rule;net));
  train(m;`batchsize;2); train(m;1 2 3f;2 4 6f);}
meddled`sgd; sizes:(); meddle:{[] sizes,:datasize m};
.check.match["run m; (sizes;datasize m)";(2 1;3)]
meddled`lbfgs; meddle:{[] opt(m;tensor(1 2f;`grad)); train(m;`batchsize;1); model(m;loss`l1)};
.check.close["run m; return parm(m;`w)";2f]
meddled`lbfgs; w:parm(m;`w); meddle:{[] if[mapped m;free m]};
.check.close["run m; tensor w";2f]
meddled`lbfgs; calls:0; meddle:{[] if[2=calls+:1;'"enough"]};
.check.fails["backstep m";"*enough*"]
.check.match["(return parm(m;`w);count first state[opt m][`parms]`buffers)";(1f;0)]
.check.done[]
