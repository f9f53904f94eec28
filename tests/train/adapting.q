/ adapt: its steps are those of fit on the same rows, though the rows come a few at a time.
\l helpers/check.q
\l kiln.q
\l helpers/tables/streams.q

weights:{[m] raze over value .kiln.dict .kiln.parms .kiln.module m}
gappy:update px:0n from trade where 0=n?9
gappy:update y:?[0=n?7;0n;y],w:n?1f from gappy
counts:`rows`skipped`dropped`short

/ With batches of one row, no batch spans two calls.
agreesWithFit:{[name;data;opts]
  opts:(`epochs`batchsize`shuffle!(0;1;0b)),opts;
  whole:.kiln.clonemodel piecewise:fitted[name;data;opts];
  history:last .kiln.fit[whole;data;roles,opts,one[`epochs;1]];
  reports:.kiln.adapt[piecewise]each(asc distinct 0,40?n)_data;
  near[weights piecewise;weights whole]and(counts#history)~sum counts#reports}
.check.true"agreesWithFit[`lstm;trade;()!()]"
.check.true"agreesWithFit[`flat;trade;one[`encode;`px`lot`size!(`logreturn`robust;`change;`withingroup)]]"
.check.true"agreesWithFit[`convolution;gappy;`nulls`encode`weight!(`fill;one[`px;`change];`w)]"
.check.true"agreesWithFit[`flat;gappy;one[`nulls;`drop]]"
.check.true"agreesWithFit[`flat;gappy;`nulls`members!(`mean;2)]"

/ One step of SGD at a rate of .1 on a linear model of zeros. x is -1 1 and y is 1 -1 once scaled, so
/ the loss is 1 and the weight's gradient is 2. Two rows of a batch of 8 take a quarter of the step.
net:.kiln.module .kiln.seq(`sequential;(`linear;1;1))
line:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.1))
.kiln.parm(line;`0.weight;1 1#0e); .kiln.parm(line;`0.bias;1#0e);
two:([]x:1 3f;y:30 10f)
.check.fails[".kiln.adapt[line;two]";"adapt: the model has not been fitted to a table*"]
.kiln.fit[line;two;`epochs`batchsize`quiet!(0;8;1b)];
.check.close[".kiln.adapt[line;two]";(`loss,counts)!(1f;2;0;0;0)]
.check.close["weights line";-.05 0e]
.check.match[".kiln.adapt[line;0#two]";(`loss,counts)!(0n;0;0;0;0)]

/ A call that fails leaves the windows, and :: or a new fit empties them.
m:fitted[`lstm;trade;()!()]
.check.match["counts#.kiln.adapt[m;100#trade]";counts!84 0 0 16]
before:weights m
.check.fails[".kiln.adapt[m;update px:0n from(100_trade)where i=50]";"adapt: column `px has a null at row 50*"]
.check.fails[".kiln.adapt[m;trade]";"adapt: column `time is out of order at row 0*"]
.check.fails[".kiln.adapt[m;update sym:1 from 100_trade]";"adapt: the groups of column `sym have the type symbol, got long"]
.check.fails[".kiln.adapt[m;delete y from 100_trade]";"adapt: column `y is missing"]
.check.match["weights m";before]
.check.match["counts#.kiln.adapt[.kiln.clonemodel m;100_trade]";counts!500 0 0 0]
.check.match["counts#.kiln.adapt[m;100_trade]";counts!500 0 0 0]
.check.match[".kiln.adapt[m;::]; counts#.kiln.adapt[m;trade]";counts!584 0 0 16]
.check.match[".kiln.fit[m;trade;roles]; counts#.kiln.adapt[m;trade]";counts!584 0 0 16]

/ Batch normalisation cannot train on one row, and adapt has no loss function to call.
layers[`normed]:(`flatten;(`batchnorm1d;0N);(`linear;0N;1))
normed:fitted[`normed;trade;one[`window;0N]]
.check.match["counts#.kiln.adapt[normed;1#trade]";counts!0 1 0 0]
own:fitted[`flat;trade;`loss`encode!({[output;target] .kiln.mse(output;target)};one[`y;`standard])]
.check.fails[".kiln.adapt[own;trade]";"adapt: the model was fitted with a loss function*"]

/ A model from learn, with its embeddings, follows a target that has moved.
learnt:.kiln.learn[trade;`x`y`by`time`window`seed`quiet!(`px`venue`side;`y;`sym;`time;4;1;1b)]
moved:update y+2 from trade
error:{[] avg abs moved[`y]-.kiln.predict[learnt;moved]}
before:error[]
do[5;.kiln.adapt[learnt]each 5 cut moved;.kiln.adapt[learnt;::]];
.check.true"error[]<.5*before"

.check.done[]
