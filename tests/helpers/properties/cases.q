/ Draws the cases of fit_properties.q: an awkward table, a network and fit's options, all together.
/ A case is a dictionary:
/   table    every row. Its columns `trains`, `validates` and `chunk` say where each row goes
/   later    the rows to predict
/   options  those of fit, but for a validation table
/   split    `none or `fraction, or where the validation table lies in time
/   chunks   the keys of the chunks, or none for a whole table
/   clock    the type of the column `time`, whose ticks are counted in the column `tick`
/   loss, outputs, layers, optimizer, rate     the model
/   keyed, enumerated, types, reversed         the form in which fit is given the rows

pick:{x rand count x}
chance:{x>rand 1f}
someOf:{x where count[x]?01b}
shuffled:{neg[count x]?x}
/ Each item becomes null with the probability p.
withNulls:{[p;list] @[list;where p>count[list]?1f;:;first 0#list]}

rowCount:140
clocks:`timestamp`second`date!(2024.01.02D09:30;09:30:00;2024.01.02)
tickLength:`timestamp`second`date!0D00:00:01 0D00:00:01 1D00:00:00

/ One group holds most of the rows, so that some window always fills, and the other groups are short.
/ About a quarter of the rows share their time with the row before.
drawTable:{[clock;nullShare]
  n:rowCount;
  t:([]id:til n;tick:sums n?0 1 1 2;sym:n?`b`c,10#`a;venue:n?2i,9#1i;day:2024.01.01+n?1,9#0);
  t:update time:clocks[clock]+tick*$[clock=`timestamp;tickLength clock;1] from t;
  t:update sym:`lone from t where id=rand n;
  t:update px:-2+n?4f,size:n?6,side:withNulls[.05;n?`buy`sell`cross],stamp:2024.01.01D+n?14D,book:(n,2)#(2*n)?1f from t;
  t:update ret:px+n?1f,vol:100+size*n?1f,curve:book+px,label:n?`down`flat`up,up:px>-2+n?4f,w:.25+n?3f from t;
  t:update ret:withNulls[.05;ret],label:withNulls[.05;label],parity:id mod 2,half:id mod 2 from t;
  update px:withNulls[nullShare;px],size:withNulls[nullShare;size],stamp:withNulls[nullShare;stamp] from t}

/ The encodings that each feature may take.
encodings:`px`size`side`stamp`book!(
  `standard`raw`change`robust`quantile`withingroup`isnull;
  `standard`raw`change`onehot`index`robust`isnull;
  `onehot`index;
  `standard`timeofday`dayofweek`robust;
  `standard`raw`change`log`logreturn`quantile)

drawColumns:{[case]
  features:shuffled`px,someOf`size`side`stamp`book;
  case[`options;`x]:features;
  case[`options;`encode]:features!{neg[pick 1 1 2]?encodings x}each features;
  case[`options;`by]:neg[rand 4]?`sym`venue`day;
  case[`options;`scaleby]:`half;
  if[chance .2;case[`options;`mincount]:12];
  if[chance .7;case[`options;`time]:`time];
  if[chance .4;case[`options;`window]:1+rand 3];
  if[chance .4;case[`options;`weight]:`w];
  case}

squaredError:{[output;target] .kiln.mse(output;target;`reduce`none)}
crossEntropy:{[output;target] .kiln.ce(output;target;`reduce`none)}

/ What may be learnt: the targets, the network's outputs, and the losses and metrics that suit them.
/ A function stands for a loss of one's own.
numberLosses:(`mse;`huber;(`mse;`reduce`sum);squaredError)
classLosses:(`ce;(`ce;1 2 5f);(`ce;0 1 3f);(`ce;`ignore,1);(`ce;3 1 2f;2;.1);(`multimargin;2;1f;1 2 5f);crossEntropy)
tasks:flip`y`outputs`losses`metrics!flip(
  (`ret;1;numberLosses;`mae`rmse`r2`ic`rankic);
  (`ret`vol;4;(`gaussian;(`quantileloss;.2 .5));`mae`ic);
  (`ret`vol;2;numberLosses;`mae`rmse`r2);
  (`curve;2;numberLosses;`mae`rmse`r2);
  (`label;3;classLosses;enlist`accuracy);
  (`label;3;classLosses;`accuracy`logloss);
  (`label`parity;5;(`ce;(`ce;`ignore,1));enlist`accuracy);
  (`up;1;(`bcelogits;(`bcelogits;enlist 2f));`accuracy`auc))

drawModel:{[case]
  task:pick tasks;
  loss:pick task`losses;
  if[100h=type loss;case[`options;`loss]:loss;loss:`l1];
  case[`options;`y]:task`y;
  case[`options],:`partial`icby`members!(chance .3;(rand 2)#`half;pick 1 1 1 2);
  case[`options;`metrics]:someOf task`metrics;
  case,`loss`outputs`layers`optimizer`rate!(loss;task`outputs;`batchnorm`drop`lstm where .3>3?1f;pick`sgd`adamw;.003)}

/ A validation table takes a span of time whole. Only `overlapping` leaves its rows in the training table.
drawSplit:{[case]
  split:pick`none`fraction`fraction`before`middle`after`overlapping;
  start:$[split=`before;0;split=`after;rowCount-35;30+rand 45];
  span:case[`table;`tick]start+0 34;
  t:update validates:(not split in`none`fraction)&tick within span from case`table;
  case[`table]:update trains:(split=`overlapping)|not validates from t;
  case[`split]:split;
  if[split=`fraction;case[`options;`validate]:pick .2 .25];
  $[(split<>`none)&chance .5;drawGap case;case]}

drawGap:{[case]
  case[`options;`gap]:(1+rand 8)*$[(`time in key case`options)&chance .5;tickLength case`clock;1];
  case}

/ Chunks are runs of rows. Of the five, one has one row, one may be empty, and a fraction holds out the last.
/ Otherwise the table may be sorted by group, as a historical one is, so that time goes back between groups.
drawChunks:{[case]
  chunked:chance .4;
  groups:case[`options;`by];
  if[(0<count groups)&(not chunked&`fraction=case`split)&chance .3;case[`table]:groups xasc case`table];
  sizes:shuffled 1,(pick 0 2 5),30+rand 20;
  sizes:shuffled sizes,rowCount-35+sum sizes;
  case[`table]:update chunk:(where sizes,35)from case`table;
  case[`chunks]:$[chunked;til 5;0#0];
  case}

drawTraining:{[case]
  options:case`options;
  options,:`epochs`batchsize`shuffle!(2+rand 3;pick 7 16 32 1000;chance .7);
  options,:`schedule`period`factor!(pick`constant`step`cosine`onecycle`plateau;1+rand 2;.5);
  if[chance .3;options[`warmup]:pick .5 1.5];
  if[chance .2;options[`unseen]:.2];
  if[chance .3;options[`accumulate]:2+rand 2];
  if[chance .4;options,:`patience`tolerance!(1+rand 2;pick 0 .01)];
  figures:string`loss,options`metrics;
  if[chance .4;options[`monitor]:`$$[(`none<>case`split)&chance .7;"val";""],pick figures];
  case[`options]:options;
  case}

/ The column `size` takes the numeric `types` in turn, from one chunk to the next.
drawForm:{[case] case,`keyed`enumerated`types`reversed!(chance .3;chance .3;(1+rand 2)?"hijef";chance .5)}

drawCase:{[]
  clock:pick key clocks;
  nulls:pick`error`drop`mean`fill;
  case:`clock`options`table!(clock;`quiet`nulls!(1b;nulls);drawTable[clock;$[nulls=`error;0;.04]]);
  case:drawForm drawTraining drawChunks drawSplit drawModel drawColumns case;
  case[`later]:case`table;
  case}

/ Changing a case

withOption:{[case;name;item] .[case;(`options;name);:;item]}
withoutOptions:{[case;names] @[case;`options;((),names)_]}
hasOption:{[case;name] name in key case`options}
/ Applies a function to the rows that are fitted and to those that are predicted.
withRows:{[case;change] @[@[case;`table;change];`later;change]}
withFeature:{[case;name;encoding]
  case[`options;`x]:distinct case[`options;`x],name;
  case[`options;`encode;name]:(),encoding;
  case}

/ Whether a row's input depends on the rows before it.
looksBack:{[case]
  options:case`options;
  hasOption[case;`window]|(`fill=options`nulls)|any`change`logreturn in raze value options`encode}

withoutLookingBack:{[case]
  case:withoutOptions[case;`window];
  if[`fill=case[`options;`nulls];case[`options;`nulls]:`mean];
  .[case;`options`encode;{{distinct?[x in`change`logreturn;`standard;x]}each x}]}

/ The positions of the rows of each group.
groupRows:{[case;t] $[count groups:case[`options;`by];value group groups#t;enlist til count t]}

/ Whether each row of the case's table is a validation row.
heldOut:{[case]
  t:case`table;
  if[`fraction<>case`split;:t`validates];
  if[count case`chunks;:t[`chunk]=last case`chunks];
  start:count[t]-"j"$count[t]*case[`options;`validate];
  $[hasOption[case;`time];t[`tick]>=asc[t`tick]start;til[count t]>=start]}
