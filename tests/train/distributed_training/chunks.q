/ Three ranks share the chunks of a table.
sorted:`s`big xasc t
bounds:0 40 40 47 101
chunk:{(bounds[x+1]-bounds x)#bounds[x]_sorted}
options:quiet,`x`y`epochs`batchsize`metrics!(`a`big`s;`y;3;1000;`rmse)
whole:model[1;plain 1;`mse;(`sgd;.1)]
expected:figures .kiln.fit[whole;sorted;options]
.kiln.join[];

/ With as many ranks as chunks that have rows, each epoch is one batch of all the rows.
m:model[1+me;plain 1;`mse;(`sgd;.1)]
.check.true"near[figures .kiln.fit[m;(chunk;0 2 3);options];expected]"
.check.true"near[weights m;weights whole]"
.check.true"near[.kiln.predict[m;t];.kiln.predict[whole;t]]"

/ More chunks than ranks, one of them empty, and then fewer.
layers:((`linear;0N;8);(`batchnorm1d;8);(`drop;.2);(`linear;8;1))
small:options,`batchsize`validate!(6;.2)
m:model[me;layers;`mse;(`adam;.01)]
.check.match[".kiln.fit[m;(chunk;0 1 2 3 2);small]`rows";3#101]
.check.true"same .kiln.predict[m;t]"
.check.match[".kiln.fit[m;(chunk;0 3);small]`rows";3#40]
.check.true"same figures .kiln.history m"

/ A rank whose chunk has one row cannot normalise it, and the row is skipped.
sized:({x#sorted};1 20 30)
.check.match[".kiln.fit[model[me;layers;`mse;(`adam;.01)];sized;options]`rows`skipped";3#'50 1]

/ A feature is constant only if it is so over the chunks of all the ranks.
marked:({update lot:100,day:x,s:`u,venue:`p`q`r`r x from chunk x};0 2 3)
.kiln.fit[m:model[me;plain 1;`mse;(`sgd;.1)];marked;options,enlist[`x]!enlist`lot`day`s`venue];
.check.match["exec constant from .kiln.encoding m";10100b]

/ Each rank purges its own chunks: the gap reaches back through the third chunk to the first.
gapped:options,`validate`gap!(.3;9)
.check.match[".kiln.fit[model[me;plain 1;`mse;(`sgd;.1)];(chunk;0 2 3);gapped]`rows";3#38]
