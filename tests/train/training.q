/ fit's callbacks, chunks and failures.
\l helpers/check.q
\l kiln.q
system"S 1";

fresh:{[optimizer;rate]
  .kiln.seed 1;
  net:.kiln.module .kiln.seq(`sequential;`flatten;(`linear;0N;4);(`batchnorm1d;4);`tanh;(`linear;4;1));
  .kiln.model(net;.kiln.loss`mse;.kiln.opt(optimizer;net;rate))}
fit:{[m;data;opts] .kiln.fit[m;data;(`x`y`epochs`quiet!(`a`s;`y;3;1b)),opts]}
weights:{[m] .kiln.dict[.kiln.parms m],.kiln.dict .kiln.buffers m}
none:()!()
t:update y:a+s=`u from([]date:raze 32#'2024.01.01+til 4;a:128?1f;s:128?`u`v)

/ Callbacks
seen:()
history:fit[m:fresh[`adam;.01];t;`epochs`callback!(9;{[row] seen,:enlist row; .kiln.predict[m;t]; if[2=row`epoch;:`stop]})]
.check.match["count history";2]
.check.match["seen";history]
.check.match[".kiln.history m";history]
.check.fails["fit[m;t;`callback`quiet!({'oops};1b)]";"fit: the callback: oops"]
.check.fails["fit[m;t;`callback`quiet!({'stop};1b)]";"fit: the callback: stop"]
.check.fails["fit[m;t;`loss`quiet!({[o;t] 1f};1b)]";"*result of the loss must be a tensor*"]
.check.fails["fit[m;t;`loss`quiet!({[o;t] .kiln.tensor 1e};1b)]";"*depends on no parameter*"]
.check.fails["fit[m;t;`loss`quiet!(m;1b)]";"*loss must be a function*"]
.check.match["count fit[m;t;`callback`quiet!({[row] if[1=row`epoch;.kiln.free m]};1b)]";3]
.check.match["exec lr from fit[m:fresh[`sgd;.1];t;`callback`quiet!({[row] .kiln.lr(m;.5*first .kiln.lr m)};1b)]";.1 .05 .025]
live:count .kiln.obj[]
fit[m;t;`loss`quiet!({[o;t] .kiln.mse(o;t)};1b)];
.check.match["count .kiln.obj[]";live]

/ A batch of one row would fail in batch normalisation
.check.match["exec rows from fit[fresh[`sgd;.1];33#t;none]";33 33 33]
.check.true["{last[x]<first x}exec loss from fit[fresh[`lbfgs;.1];t;`batchsize`quiet!(128;1b)]"]
.kiln.run(m:fresh[`lbfgs;.1];"e"$t[`a],'0f;t`y);
.check.match["count first weights[m]`1.weight";2]

/ A recurrent layer that takes time first would read the batch as its sequence
recurrent:{[batchfirst]
  net:.kiln.module .kiln.seq(`sequential;(`gru;0N;4;enlist[`batchfirst]!enlist batchfirst);(`select;1;-1);(`linear;4;1));
  .kiln.model(net;.kiln.loss`mse;.kiln.opt(`adam;net;.05))}
.check.fails["fit[recurrent 0b;t;`window`quiet!(4;1b)]";"fit: the network mixes the rows of a batch*batchfirst*"]
.check.true["{.2>last[x]%first x}exec loss from fit[recurrent 1b;t;`window`epochs!4 20]"]

/ A loss or gradient that is not finite changes nothing
{[poison]
  m::fresh[`adam;.01]; fit[m;t;none]; before:(weights m;.kiln.state[m]`optimizer);
  .check.fails["fit[m;t;`loss`quiet!(",poison,";1b)]";"fit: the loss or its gradient is not finite in epoch 1*"];
  .check.match["(weights m;.kiln.state[m]`optimizer)";before]
  }each("{[o;t] .kiln.mul(o;0w)}";"{[o;t] .kiln.Sqrt .kiln.mul(o;0)}");
.check.match["count fit[m;t;none]";3]

/ Chunks give what the whole table gives, when batches fall on their edges
asked:()
day:{[d] asked,:d; select from t where date=d}
dates:distinct t`date
plain:`shuffle`validate`metrics!(0b;.25;`r2)
whole:fit[m:fresh[`adam;.01];t;plain]
.check.close["\"e\"$fit[n:fresh[`adam;.01];(day;dates);plain]`loss`valloss`valr2";"e"$whole`loss`valloss`valr2]
.check.close[".kiln.encoding n";.kiln.encoding m]
.check.match["count where asked=last dates";3]
.check.match["last exec rows from fit[fresh[`adam;.01];(day;dates,2030.01.01);`window`quiet!(5;1b)]";4*28]
.check.match["last exec rows from fit[fresh[`adam;.01];(day;(2#dates),2030.01.01,last dates);`validate`gap!(.25;4)]";60]
asked:(); fit[fresh[`adam;.01];(day;dates);`epochs`quiet!(5;1b)];
.check.true["1<count distinct 4 cut -20#asked"]
.check.fails["fit[fresh[`adam;.01];({[d] 1};dates);none]";"fit: chunk 0 must be a table, got the long 1"]
.check.fails["fit[fresh[`adam;.01];({[d] 'missing};dates);none]";"fit: chunk 0: missing"]
.check.fails["fit[fresh[`adam;.01];({[d] update a:0n from day[d]where i=5,d=dates 2};dates);none]";"*`a of chunk 2 has a null at row 5*"]
.check.fails["fit[fresh[`adam;.01];(day;1#dates);plain]";"*no key is left to train on*"]

/ One chunk is held at a time: the live K objects are the same at every call.
live:()
fit[fresh[`adam;.01];({[d] live,:.runner.objects[]; select from t where date=d};dates);none];
.check.match["count distinct -8#live";1]

/ Resuming without a file
whole:fit[m:fresh[`adam;.01];t;`epochs`patience!6 10]
fit[n:fresh[`adam;.01];t;`epochs`patience!3 10]; .kiln.seed 99;
.check.match["exec loss from fit[n;t;`epochs`resume!(6;1b)]";whole`loss]
.check.match["weights n";weights m]
.check.fails["fit[n;t;`resume`validate!(1b;.2)]";"*resume needs the same metrics and validation*"]
.check.fails["fit[n;t;`monitor`quiet!(`valloss;1b)]";"*unknown figure to monitor `valloss*"]
/ KDB-X reserves the word use.
pointed:.kiln.tensor 1 2
.check.match[".kiln.Use[pointed;3 4e]; .kiln.tensor pointed";3 4e]
.check.done[]
