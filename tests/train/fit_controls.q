/ The options of fit that steer the training: seed, lr, members, validate, split, batchby, unseen, budget,
/ and metrics written in q.
\l helpers/check.q
\l kiln.q
\l helpers/tables/models.q
.kiln.dtype`double;
.kiln.setting(`threads;1);

adam:{regression`adam,.01}
draw:{.kiln.tensor .kiln.tensor(`rand;2)}

/ seed and lr

seeded:{[before;seed] m:adam[]; .kiln.seed before; weights fitted[m;ticks;features,option[`seed;seed]]}
.check.true"seeded[1;5]~seeded[2;5]"
.check.true"not seeded[1;5]~seeded[1;6]"
.check.true"{seeded[3;5]; draw[]}[]~{.kiln.seed 3; draw[]}[]"
.check.true"weights[fitted[adam[];ticks;features,option[`lr;.2]]]~weights fitted[regression`adam,.2;ticks;features]"

/ A fit that is refused leaves the model as it was.
m:adam[]
before:.kiln.model(m;1b)
.check.fails["fit[m;ticks;`x`lr`members`quantiles!(`absent;.5;3;.1 .9)]";"*`absent is missing"]
.check.match[".kiln.model(m;1b)";before]

/ members

whole:features,`batchsize`epochs`shuffle!(400;3;0b)
m:fitted[regression`sgd,.3;ticks;whole,option[`members;3]]
.check.match["exec kind from .kiln.summary[m]where layer in``0`1`2";`ensemble,3#`sequential]
member:{[m;name] raze over value{(key[x]where key[x]like y)#x}[.kiln.dict .kiln.parms .kiln.module m;name,".*"]}
.check.true"not member[m;\"0\"]~member[m;\"1\"]"
/ Each member follows its own loss, of which the ensemble's has a third.
sized:{modelOf[((`linear;2;8);`tanh;(`linear;8;1));`mse;`sgd,x]}
.check.close["member[fitted[sized .3;ticks;whole,option[`members;3]];\"0\"]";weights fitted[sized .1;ticks;whole]]
plan:.kiln.compile[m;::]
.check.true"not`aten in .kiln.explain[plan]`engine"
.check.true"1e-5>max abs .kiln.score[plan;ticks]-.kiln.predict[m;ticks]"
.check.match["count fit[m;ticks;option[`members;3]]";2]
.check.fails["fit[m;ticks;option[`members;4]]";"*already an ensemble*"]
.check.fails["fit[fitted[adam[];ticks;features];ticks;option[`members;2]]";"*fitted as one network*"]

/ validate as a time, and split

split:{[data;opts] `rows`valloss#first fit[regression`sgd,0f;data;features,(`time`epochs!(`time;1)),opts]}
byFraction:split[ticks;`validate`gap!(.25;0D00:00:10)]
.check.match["byFraction`rows";290]
.check.close["split[ticks;`validate`gap!(2024.01.02D09:35;0D00:00:10)]";byFraction]
.check.close["split[inChunks[70;ticks];`validate`gap!(2024.01.02D09:35;0D00:00:10)]";byFraction]
.check.match["split[update\"t\"$time from ticks;option[`validate;09:35]]`rows";300]
daily:update time:2024.01.01+i div 100 from ticks
.check.match["{split[daily;option[`validate;x]]`rows}each(2024.01.03;2024.01.02D12:00)";200 200]
.check.match["split[update\"p\"$time from daily;option[`validate;2024.01.04]]`rows";300]
.check.fails["split[ticks;option[`validate;09:35]]";"*validate is a minute, which cannot be compared with the timestamps*"]
.check.fails["split[ticks;option[`validate;2030.01.01]]";"*no row is as late as validate"]
.check.fails["fit[adam[];ticks;features,option[`validate;2024.01.02]]";"*needs the option time"]

/ The target is the row's number, so the loss can note the rows of each batch.
numbered:update id:i,sym:`a`b i>=300,bar:i mod 57 from ticks
noteBatch:{[output;target]
  rows:enlist"j"$raze .kiln.tensor target;
  $[.kiln.gradflag output;trained,:rows;validated,:rows];
  .kiln.mse(output;target)}
batches:{[data;opts]
  trained::validated::();
  fit[regression`sgd,0f;data;(`x`y`epochs`loss`encode!(`a;`id;1;noteBatch;enlist[`id]!enlist`raw)),opts];
  (trained;validated)}
held:{[opts] raze last batches[numbered;opts,option[`validate;.1]]}
.check.match["held`by`split!`sym`eachgroup";(270+til 30),390+til 10]
scattered:held option[`split;`random]
.check.match["(count scattered;count distinct scattered div 100)";40 4]
.check.match["held option[`split;`random]";scattered]
.check.fails["held`split`gap!(`random;3)";"*gap needs validation rows that lie together*"]

/ batchby

sets:{asc asc each x}
seen:batches[numbered;`batchby`validate!(`bar;.25)]
.check.match["sets seen 0";sets value exec id by bar from numbered where id<300]
.check.match["sets seen 1";sets value exec id by bar from numbered where id>=300]
.check.match["sets first batches[numbered;option[`batchby;`sym`bar]]";sets value exec id by sym,bar from numbered]
.check.fails["batches[numbered;`batchby`batchsize!(`bar;8)]";"*use accumulate"]

/ A move of the whole market, in the feature and against it in the target, hides the order among symbols.
market:50?10f
panel:update a:own+market date,b:1000?1f,y:(.1*own)-market date from([]date:1000#til 50;own:1000?1f)
ranked:{[loss] fit[modelOf[enlist(`linear;2;1);loss;`adam,.05];panel;`x`y`batchby`icby`metrics`epochs!(`a`b;`y;`date;`date;`rankic;8)]}
.check.true"all .01>abs -1 1f-last[ranked`ic]`loss`rankic"
.check.true"-.9>last[ranked`mse]`rankic"
/ The positions that earn most for their risk have the sign of the expected return.
bets:update y:1e-4*a+1-400?2f from([]a:400?-1 1f)
m:fitted[modelOf[perceptron;`sharpe;`adam,.05];bets;`epochs`batchsize!10 100]
.check.match["signum .kiln.predict[m;([]a:-1 1f)]";-1 1i]
.check.fails["fit[modelOf[perceptron;`ic;`sgd,.1];ticks;features,option[`batchby;`time]]";"*no batch has the two rows*"]

/ Metrics written in q

mixed:`mae`mine`hit!(::;{avg abs x-y};{[prediction;target] avg 0<prediction*target})
h:fit[adam[];ticks;features,`metrics`validate!(mixed;.2)]
.check.match["9#cols h";`epoch`loss`mae`mine`hit`valloss`valmae`valmine`valhit]
.check.close["h`mine`valmine";h`mae`valmae]
watched:{[maximize] count fit[adam[];ticks;features,`metrics`monitor`patience`epochs`maximize!(mixed;`mine;1;4;maximize)]}
.check.match["watched each 01b";4 2]
.check.fails["watched(::)";"*to monitor `mine, set the option maximize*"]
own:{[name;f] fit[adam[];ticks;features,option[`metrics;enlist[name]!enlist f]]}
.check.fails["own[`rows;{x-y}]";"*cannot be named `rows*"]
.check.fails["own[`gap;{x-y}]";"*the metric gap must give a number*"]
sides:update y:`down`up y>0 from ticks
h:fit[modelOf[enlist(`linear;0N;2);`ce;`sgd,.1];sides;features,option[`metrics;`accuracy`same!(::;{100*avg x=y})]]
.check.close["h`same";h`accuracy]

/ The slot for unseen symbols

names:`$"S",/:string til 20
listed:update y:(names!20?10f)sym from([]sym:4000?names)
newListing:{[encoding;layers]
  m:modelOf[layers;`mse;`adam,.05];
  fit[m;listed;`encode`unseen`epochs`batchsize`schedule!(enlist[`sym]!enlist encoding;1b;8;100;`cosine)];
  first[.kiln.predict[m;([]sym:enlist`NEW)]]-avg listed`y}
.check.true".4>abs newListing[`index;((`embed;0N;4);`flatten;(`linear;4;1))]"
.check.true".4>abs newListing[`onehot;enlist(`linear;0N;1)]"
rare:([]sym:`a`a`a`b`b`c;y:til 6)
.check.match["first .kiln.encoding[fitted[adam[];rare;option[`mincount;2]]]`categories";`a`b]

/ budget

/ The callback uses the budget up, so the next epoch takes one step, at the end of the schedule.
hurried:features,`epochs`budget`schedule`callback!(1000;0D00:00:01;`cosine;{system"sleep 1"})
h:fit[adam[];ticks;hurried]
.check.true"(count[h]<=2)&(32=last h`rows)&1e-6>last h`lr"
roomy:features,option[`schedule;`cosine]
.check.true"weights[fitted[adam[];ticks;roomy,option[`budget;3600]]]~weights fitted[adam[];ticks;roomy]"

/ Encodings that cannot take a value

logged:features,option[`encode;enlist[`a]!enlist`log]
.check.fails["fit[adam[];update a:0f from ticks where i=3;logged]";"*`a has a value of 0 or less, with no logarithm, at row 3*"]
grouped:features,`by`encode!(`sym;enlist[`a]!enlist`withingroup)
m:fitted[adam[];numbered;grouped]
new:update sym:`new from 1#numbered
.check.fails[".kiln.predict[m;new]";"*`a has a value in a group that had none in training, at row 0*"]
.check.fails[".kiln.score[.kiln.compile[m;::];new]";"*`a has a value in a group that had none in training, at row 0*"]
.check.fails["fit[adam[];numbered;grouped,option[`by;`sym`bar]]";"*name it with the option scaleby"]

.check.done[]
