/ Small models, and a table to fit them to, for the tests of fit.
system"S 1";

/ `optimizer` is a name and a rate.
modelOf:{[layers;loss;optimizer]
  .kiln.seed 1;
  net:.kiln.module .kiln.seq`sequential,layers;
  .kiln.model(net;.kiln.loss loss;.kiln.opt(optimizer 0;net;optimizer 1))}
perceptron:(`flatten;(`linear;0N;8);`tanh;(`linear;8;1))
regression:modelOf[perceptron;`mse]
/ A linear model whose weights are all 0.
zeroed:{[inputs;outputs;loss;rate]
  m:modelOf[enlist(`linear;inputs;outputs);loss;(`sgd;rate)];
  .kiln.parm(m;`0.weight;(outputs,inputs)#0e);
  .kiln.parm(m;`0.bias;outputs#0e);
  m}

none:()!()
option:{[name;item] (name;`quiet)!(item;1b)}
fit:{[m;data;opts] .kiln.fit[m;data;(`epochs`quiet!(2;1b)),opts]}
fitted:{[m;data;opts] fit[m;data;opts]; m}
weights:{[m] raze over value .kiln.dict .kiln.parms .kiln.module m}
/ A table as chunks of so many rows.
inChunks:{[size;t] ({[size;t;start] (start,size)sublist t}[size;t];size*til ceiling count[t]%size)}

ticks:update y:a-b from([]time:2024.01.02D09:30+0D00:00:01*til 400;a:400?1f;b:400?1f)
features:`x`y!(`a`b;`y)
