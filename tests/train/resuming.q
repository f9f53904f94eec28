/ What a later fit keeps of an earlier one, and of the user's changes in between.
\l helpers/check.q
\l kiln.q
\l helpers/tables/models.q

folder:first system"mktemp -d"
file:{[name] `$":",folder,"/",name}
resume:{[m;data;opts] fit[m;data;features,option[`resume;1b],opts]}
/ The loss that the model has on the last fifth of the rows, in units of the training targets.
validationLoss:{[m] held:-80#ticks; avg[{x*x}held[`y]-.kiln.predict[m;held]]%var 320#ticks`y}
isBest:{[m] 1e-4>abs -1+validationLoss[m]%min .kiln.history[m]`valloss}
error:{[m;t] avg abs t[`y]-.kiln.predict[m;t]}

/ Patience that is turned on returns the best epoch that is still there.
m:fitted[regression`sgd,.1;ticks;features,`epochs`validate!(5;.2)]
reached:weights m
.kiln.lr(m;.9);
.check.match["count resume[m;ticks;`epochs`patience!20 2]";7]
.check.match["weights m";reached]
m:fitted[regression`sgd,.01;ticks;features,`epochs`validate`patience!(2;.2;9)]
resume[m;ticks;`epochs`patience!10 0N];
.kiln.lr(m;0f);
.check.true"resume[m;ticks;`epochs`patience!20 2]; isBest m"
/ The best epoch outlasts a spell without patience, and a failure.
m:fitted[regression`sgd,.1;ticks;features,`epochs`validate`patience!(5;.2;9)]
.kiln.lr(m;.7);
resume[m;ticks;`epochs`patience!6 0N];
.check.match["isBest m";0b]
.kiln.lr(m;1e6);
.check.fails["resume[m;ticks;`epochs`patience!9 1]";"*not finite*"]
.check.true"resume[m;ticks;`epochs`patience!6 1]; isBest m"

/ New weights stay, however they came, and whatever the checkpoint has.
other:fitted[regression`adam,.01;ticks;features]
.kiln.save[file"other";.kiln.module other];
{[route]
  opts::$[route=`checkpoint;option[`checkpoint;file"weights"];none];
  m::fitted[regression`sgd,0f;ticks;features,opts,option[`patience;9]];
  .kiln.loadinto[m;file"other";::];
  if[route=`copy;.kiln.save[file"copy";m];m::.kiln.load file"copy"];
  .check.match["resume[m;ticks;opts,option[`epochs;2]]; weights m";weights other];
  .check.match["resume[m;ticks;opts,option[`epochs;3]]; weights m";weights other]}each`model`copy`checkpoint;

/ Figures from other rows or another loss are not compared with the new ones.
reversed:update y:(b-a)+.2*400?1f from ticks
{[prepare]
  m::fitted[regression`adam,.01;prepare ticks;features,`epochs`patience!10 5];
  resume[m;prepare reversed;option[`epochs;30]];
  .check.true".07>error[m;reversed]"}each(::;inChunks 100);
m:fitted[regression`adam,.01;ticks;features,`epochs`patience`validate!(10;5;ticks)]
.check.true"resume[m;reversed;`epochs`validate!(30;reversed)]; .07>error[m;reversed]"
shifted:{[output;target] .kiln.add(.kiln.mse(output;.kiln.add(target;1));5)}
m:fitted[regression`adam,.01;ticks;features,`epochs`patience!10 5]
resume[m;ticks;`epochs`loss!(30;shifted)];
.check.true".02>abs dev[ticks`y]-avg .kiln.predict[m;ticks]-ticks`y"
m:fitted[regression`adam,.01;ticks;features,`epochs`patience!10 1]
reached:weights m
.kiln.model(m;.kiln.loss`l1);
.check.match["resume[m;ticks;option[`epochs;11]]; reached~weights m";0b]

/ After early stopping, the same call does nothing, and a new rate trains on.
m:fitted[regression`sgd,0f;ticks;features,`epochs`patience`validate!(20;2;.2)]
.check.match["count resume[m;ticks;option[`epochs;20]]";3]
.kiln.lr(m;.01);
.check.match["exec lr from resume[m;ticks;option[`epochs;5]]";0 0 0 .01 .01]

/ A script that is run again takes up its callback's rate, unless the script's own rate is new.
halve:{[row] .kiln.lr(m;.5*first .kiln.lr m)}
script:{[rate;epochs] exec lr from resume[m::regression`sgd,rate;ticks;`checkpoint`callback`epochs!(file"rates";halve;epochs)]}
.check.match["script[.08;2]";.08 .04]
.check.match["script[.08;3]";.08 .04 .02]
.check.match["script[.06;4]";.08 .04 .02 .06]
.check.match["script[.06;5]";.08 .04 .02 .06 .03]
.kiln.lr(m;.06);
.kiln.freeze(m;`1.weight);
frozen:.kiln.tensor .kiln.parm(m;`1.weight)
.check.match["last exec lr from resume[m;ticks;`checkpoint`epochs!(file\"rates\";6)]";.06]
.check.match[".kiln.tensor .kiln.parm(m;`1.weight)";frozen]

/ A loss function is not kept, so a later fit must be given it, or be told to do without.
ninetieth:{[output;target] .kiln.quantileloss(output;target;.9)}
m:fitted[regression`adam,.01;ticks;features,option[`loss;ninetieth]]
reached:weights m
.kiln.save[file"own";m];
.check.fails[;"fit: *needs the option loss*"]each("fit[m;ticks;none]";"resume[m;ticks;option[`epochs;3]]";"fit[.kiln.load file\"own\";ticks;none]");
.check.match["weights m";reached]
.check.match["count fit[m;ticks;option[`loss;ninetieth]]";2]
.check.match["count fit[m;ticks;option[`loss;::]]";2]
.check.match["count fit[m;ticks;none]";2]
system"rm -r '",folder,"'";
.check.done[]
