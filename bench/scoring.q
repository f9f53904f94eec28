/ Times single calls of .kiln.score, on the weights and inputs that scoring.py left in a folder.
/ Usage: kiln bench/scoring.q FOLDER SECONDS CASE OPTION-VALUE..
\l kiln.q
system"l ",1_string` sv first[` vs hsym .z.f],`timing.q
.kiln.setting(`threads;1)
seconds:"F"$.z.x 1
case:`$.z.x 2
file:{[suffix] hsym`$.z.x[0],"/",string[case],".",suffix}

/ The layers of each case in scoring_cases.py, and the options for its plan.
mlp:{[inputs;width] ((`linear;inputs;width);`relu;(`linear;width;width);`relu;(`linear;width;1))}
lstm:((`lstm;128;96;2;1b;1b);(`select;1;-1);(`linear;96;1))
convolutions:{[channels;size] ((`conv1d;channels;32;size);`relu;(`conv1d;32;32;3);`relu)}
transformer:((`transpose;0;1);(`encoder;(64;4;128;0f);2);(`transpose;0;1);`flatten;(`linear;1024;1))
sized:{[size] (enlist`size)!enlist size}
cases:(!). flip(
  (`mlp_small;(mlp[32;64];sized 32));
  (`mlp_large;(mlp[64;256];sized 64));
  (`lstm_sequence;(lstm;sized 64 128));
  (`lstm_step;(lstm;`size`carry!(128;1b)));
  (`batch_small;(mlp[32;64];sized 32));
  (`batch_large;(mlp[64;256];sized 64));
  (`conv;(convolutions[16;5],((`adaptavg1d;1);`flatten;(`linear;32;1));sized 16 64));
  (`transformer;(transformer;sized 16 64));
  (`window_mlp;((`flatten;(`linear;256;64);`relu;(`linear;64;1));()!()));
  (`window_conv;(enlist[(`transpose;1;2)],convolutions[8;3],(`flatten;(`linear;896;1));()!())))

model:.kiln.module .kiln.seq`sequential,first cases case
.kiln.loadinto[model;file"weights";::];
data:.kiln.dict .kiln.load file"data"

/ A fit of no epochs learns the encoding and leaves the weights alone.
features:`$"x",'string til 8
ticks:{[] update sym:`AAPL`MSFT`IBM`ORCL data`symbols from flip(features,`y)!data`columns}
fitted:{[net]
  m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.1));
  .kiln.fit[m;ticks[];`x`y`by`window`epochs`quiet!(features;`y;`sym;32;0;1b)];
  m}

/ The peers are given only full windows, so those are the ticks whose outputs are compared.
$[case like"window*";
  [model:fitted model; inputs:delete y from ticks[]; compared:where data`full];
  [inputs:data`inputs; compared:til count inputs]];

measure:{[form]
  choice:`$"-"vs form;
  plan:.kiln.compile[model;(choice[0],key options)!choice[1],value options:last cases case];
  outputs:(.kiln.score[plan]each inputs)compared;
  writeSample[{[form;suffix] file form,suffix}form;seconds;plan;inputs;outputs]}

measure each 3_.z.x;
exit 0
