/ Saves small plans, with every kind of step and of state among them, in the current folder.
\l kiln.q
one:{[name;item] enlist[name]!enlist item}
network:{[layers] .kiln.module .kiln.seq`sequential,layers}
saved:0
keep:{[plan] .kiln.save[hsym`$string saved+:1;plan]}
batchfirst:one[`batchfirst;1b]
turn:(`transpose;1;2)

arrays:{[layers;opts;input]
  plan:.kiln.compile[network layers;opts];
  .kiln.score[plan;4#enlist input];
  keep plan}
stream:arrays[;`size`window!2 3;1 2e]
stream enlist[(`lstm;2;3;`layers`batchfirst!(2;1b))],`laststep;
stream((`gru;2;2;`bi`batchfirst!11b);(`layernorm;4);(`selfattention;4;2);(`mean;1));
stream(turn;(`conv1d;2;4;2;1;1;1;2);`gelu;(`maxpool1d;2);`flatten;(`softmax;1));
arrays[enlist(`rnn;2;3;batchfirst);`size`carry!(2;1b);1 2e];
arrays[enlist(`lstm;2;2;batchfirst);`size`carry!(2;1b);1 2e];
arrays[((`embed;3;2);`tanh;turn);one[`size;2];1 2];
{arrays[((`linear;16;3);`relu);(`size,x)!(16;y);16#1e]}'[`weights`arithmetic`arithmetic;`int8`int8`bfloat16];

t:([]time:0D+til 12;sym:12#`a`b;px:1f+til 12;size:12#1 5 9;side:12#"BS";book:12#enlist 1 2e;y:12#0 1 1)
table:{[layers;loss;fitting;compiling]
  net:network layers;
  m:.kiln.model(net;.kiln.loss loss;.kiln.opt(`sgd;net));
  .kiln.fit[m;t;(`y`by`time`epochs`quiet!(`y;`sym;`time;0;1b)),fitting];
  plan:.kiln.compile[m;compiling];
  .kiln.score[plan;t];
  keep plan;
  .kiln.swap[plan;.kiln.compile[m;compiling]];
  keep plan}
linear:{[outputs] (`flatten;(`linear;0N;outputs))}
table[linear 1;`mse;`x`window`nulls`encode!(`px`book`sym;2;`fill;`px`book!`logreturn`withingroup);`columns`bad`leap`maxgroups`drift!(t;`skip;0D01;5;1b)];
table[linear 2;`ce;`x`nulls`encode!(`size`side`time;`mean;`size`time!(`quantile`change;`timeofday));one[`probabilities;1b]];
table[((`piecewise;2;3;2);`flatten;(`linear;0N;2));`mse;`x`quantiles!(`px`size;.1 .9);::];
exit 0
