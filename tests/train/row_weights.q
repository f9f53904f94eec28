/ Weights of rows and of classes, and the batches that they leave with little in them.
\l helpers/check.q
\l kiln.q
\l helpers/tables/models.q

/ With weights of 0, each row's loss is log 2, and so is any weighted mean of them.
classes:([]x:1 2 3 4f;w:1f;y:`a`a`a`b)
once:`x`y`epochs`shuffle!(`x;`y;1;0b)
/ The loss, and the bias after the epoch.
stepped:{[loss;t;opts] h:fit[m:zeroed[1;2;loss;1f];t;once,opts]; (first h`loss;.kiln.tensor .kiln.parm(m;`0.bias))}
near:{[x;y] all 1e-6>abs raze x-y}
byWeight:option[`weight;`w]
/ The classes have 3/12 and 9/12 of the weight, and each probability is a half.
.check.true"near[stepped[(`ce;1 9e);classes;byWeight];(log 2;-.25 .25)]"
.check.true"near[stepped[(`ce;`ignore,1);classes;byWeight];(log 2;.5 -.5)]"
/ Relative to their mean, the rows weigh .5 .5 .5 2.5.
.check.true"near[stepped[(`ce;1 9e);update w:1 1 1 5 from classes;byWeight];(log 2;-1 1*((9*2.5)-1.5)%2*12)]"
{[loss] .check.true"near[stepped[",loss,";classes;byWeight];stepped[",loss,";classes;none]]"}each
  ("(`nll;1 9e)";"(`ce;`weight`smoothing!(1 9e;.1))";"(`ce;1 9e;`sum)";"(`ce;1 9e;`none)";"(`multimargin;1;1f;1 9e)");
shares:update y:4#enlist .25 .75 from classes
.check.true"near[stepped[`kl`batchmean;shares;byWeight];stepped[`kl`batchmean;shares;none]]"

/ A row of weight 0 is as good as absent, wherever it is and whatever it holds.
weighted:update w:1+i mod 3 from ticks
strays:`time xasc weighted,update w:0,a:1e6,y:0w from weighted 0 200 318 399
outcome:{[t;opts] h:fit[m:regression`adam,.01;t;features,byWeight,opts]; (delete skipped,seconds from h;weights m)}
{[opts] .check.close["outcome[strays;",opts,"]";outcome[weighted;value opts]]}each
  ("none";"`validate`metrics!(.2;`r2)";"`validate`gap`time!(.2;3;`time)");
.check.match["exec skipped from fit[regression`adam,.01;strays;features,byWeight,option[`validate;.2]]";4 4]
weightless:update w:0 from weighted
.check.fails["outcome[weightless;none]";"fit: no row is left to train on: all have weight 0"]
.check.fails["outcome[inChunks[100;weightless];none]";"fit: no row is left to train on*weight 0*"]
.check.fails["fit[fitted[regression`adam,.01;weighted;features,byWeight];inChunks[100;weightless];none]";"*no row is left to train on*weight 0*"]
.check.fails["outcome[weighted;option[`validate;weightless]]";"*no row is left to validate on*weight 0*"]

/ A batch whose classes all weigh 0 adds nothing: the epoch is its other batch alone.
halves:update y:`a`a`b`b from classes
pairs:option[`batchsize;2]
{[loss] {[loss;opts] .check.true"near[stepped[",loss,";halves;pairs,",opts,"];(log 2;-.5 .5)]"}[loss]each
  ("none";"byWeight";"option[`accumulate;2]")}each("(`ce;0 1e)";"(`ce;`ignore,0)");
.check.fails["stepped[(`ce;0 0e);halves;pairs]";"*no row is left to train on: the class of each has weight 0*"]
m:zeroed[1;2;(`ce;0 1e);1f]
.kiln.train(m;`batchsize;2);
.check.close[".kiln.run(m;4 1#0e;0 0 1 1); weights m";0 0 -.5 .5e]

/ Several targets each have a mean of their own, whatever the batches.
several:{[size]
  m:zeroed[1;4;(`ce;1 0e);0f];
  .kiln.parm(m;`0.bias;"e"$log 1 3 1 1);
  first exec loss from fit[m;update z:0 1 0 1 from halves;once,`y`batchsize!(`y`z;size)]}
.check.true"near[several each 1 2 4;avg log 4 2]"

/ With batch normalisation, a chunk's only row joins the next batch, or is skipped if none follows.
normalised:{[] modelOf[(`flatten;(`linear;0N;4);(`batchnorm1d;4);(`linear;4;1));`mse;`adamw,.01]}
counts:{[m;sizes;opts] first each fit[m;({[size] size#ticks};sizes);features,option[`shuffle;0b],opts]`rows`skipped}
.check.match["counts[normalised[];40 1 41;none]";82 0]
.check.match["counts[normalised[];1 1 0 1 40;none]";43 0]
.check.match["counts[normalised[];40 1;none]";40 1]
.check.match["counts[normalised[];40 3 41;option[`window;3]]";78 0]
.check.fails["counts[normalised[];enlist 1;none]";"fit: batch normalisation cannot train on a single row"]
/ One window is enough where it gives each channel several values.
alongTime:modelOf[((`transpose;1;2);(`batchnorm1d;2);`flatten;(`linear;0N;1));`mse;`adamw,.01]
.check.match["counts[alongTime;40 3;option[`window;3]]";39 0]
.check.done[]
