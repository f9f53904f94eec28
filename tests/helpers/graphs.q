/ Trains with a graph or without, on `device`, for graph_cases.py.
parts:{[read;names;net] .kiln.tensor each read each net,/:names net}
weights:{parts[.kiln.parm;.kiln.parmnames;x],parts[.kiln.buffer;.kiln.buffernames;x]}
layers:(`sequential;(`linear;3;8;0b);(`batchnorm1d;8);`relu;(`drop;.2);(`linear;8;1))
make:{[definition;rule] .kiln.seed 1; net::.kiln.module definition; .kiln.to(net;device);
  o::.kiln.opt(rule 0;net),1_rule; .kiln.model(net;.kiln.loss criterion;o)}
criterion:`mse
x:103 3#309?1e; y:103 1#103?1e; t:flip`a`b`c`y!flip x,'y
counts:{(.kiln.state o)[`parms]`buffers}
ran:{[definition;rule;options;graph]
  m:make[definition;rule];
  .kiln.train(m;(`batchsize`shuffle`graph`metrics!(8;1b;graph;`batchloss`output)),options);
  (.kiln.run(m;x;y);.kiln.run(m;x;y);weights net;counts[])}
fitted:{[table;options;graph]
  m:make[.kiln.seq layers;(`adamw;.01)];
  .kiln.train(m;`clipnorm;.5);
  options:(`y`epochs`batchsize`graph`quiet!(`y;2;2;graph;1b)),options;
  (@[{`seconds _ .kiln.fit[x;y;z]}[m;table];options;::];weights net;counts[])}
none:()!()
/ The error that ends a run of the network `tokens`, and the weights that it leaves.
stopped:{[x;y;graph] m:make[tokens;(`sgd;.01;.9)];
  .kiln.train(m;`batchsize`graph!(8;graph));
  (@[.kiln.run;(m;x;y);::];parts[.kiln.parm;.kiln.parmnames;net])}
