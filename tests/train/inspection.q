/ summary, importance, sensitivity, clonemodel, and the options that help lists.
\l helpers/check.q
\l kiln.q
\l helpers/tables/models.q
.kiln.dtype`double;
.kiln.setting(`threads;1);

/ summary

net:.kiln.module .kiln.seq(`sequential;(`linear;3;8);`relu;(`linear;8;2))
expected:([]layer:``0`1`2;kind:`sequential`linear`relu`linear;shape:enlist each 2 8 8 2;parameters:0 32 0 18;trainable:0 32 0 18)
.check.match[".kiln.summary net";expected]
.check.match[".kiln.summary[(net;5 3)]`shape";5,/:2 8 8 2]
.check.match["select kind,shape,parameters from .kiln.summary .kiln.compile[net;enlist[`size]!enlist 3]";([]kind:`$("linear+relu";"linear");shape:enlist each 8 2;parameters:32 18)]
.kiln.freeze(net;`0.weight);
.check.match[".kiln.summary[net]`trainable";0 8 0 18]
/ A size settles 0N in a copy alone.
conv:.kiln.module .kiln.seq(`sequential;(`conv1d;0N;4;3);`flatten)
.check.match["(.kiln.summary(conv;2 10))`shape`parameters";((1#32;4 8;1#32);0 28 0)]
.check.match[".kiln.summary[conv]`shape`parameters";(3#enlist 0#0;0 0 0)]
.check.match[".kiln.summary[fitted[regression`sgd,.1;ticks;features,option[`window;5]]]`shape";enlist each 1 10 8 8 1]
.check.fails[".kiln.summary 1";"*a module, a model or a plan*"]

/ importance

/ Shuffling a term of variance v adds 2v to the squared error, which starts at 0.
n:4000
t:update y:(3*a)+side=`S from([]a:n?1f;idle:n?1f;side:n?`B`S)
raw:`a`idle`y!`raw`raw`raw
m:zeroed[5;1;`mse;0f]
.kiln.parm(m;`0.weight;enlist 3 0 0 0 1f);
fit[m;t;`epochs`encode!(0;raw)];
usual:.kiln.importance[m;t;::]
.check.match["usual`column";`a`side`idle]
.check.true"all .03>abs usual[`importance]-sqrt 2*(9*var t`a;var t[`side]=`S;0)"
.check.match[".kiln.importance[m;t;::]";usual]
.check.true"not usual~.kiln.importance[m;t;enlist[`seed]!enlist 1]"
.check.close[".kiln.importance[m;t;`metric`maximize!(enlist[`own]!enlist{neg sqrt avg d*d:x-y};1b)]";usual]
.check.true".5<first .kiln.importance[m;t;`metric`columns!`ic`a]`importance"
.check.fails[".kiln.importance[m;t;enlist[`columns]!enlist`b]";"*unknown feature `b*"]
.check.fails[".kiln.importance[m;update y:0n from t;::]";"*rmse is null on this table*"]
/ The changes are shuffled, and not the prices, whose differences would then be huge.
prices:update y:px-prev px from([]px:sums -.5+n?1f)
m:zeroed[1;1;`mse;0f]
.kiln.parm(m;`0.weight;enlist enlist 1f);
fit[m;prices;`epochs`encode!(0;enlist[`px]!enlist`change)];
.check.true".02>abs sqrt[2*var prices`y]-first .kiln.importance[m;prices;::]`importance"

/ sensitivity, against central differences of predict

n:60
t:([]sym:n?`a`b;at:2024.01.01D+n?1D;px:100+n?1f;size:1+n?1000f;book:(n,2)#(2*n)?1f;y:n?10f;kind:n?`p`q`r)
row:update px:100.437,size:321.5 from -1#t
slope:{[evaluate;column;step] (-/)[{last x t,@[row;y;+;z]}[evaluate;column]each(step;neg step)]%2*step}
isNear:{1e-5>abs -1+x%y}
fits:{[encode;opts] fitted[regression`adam,.01;t;(`x`y`by`encode!(`sym`at`px`size`book;`y;`sym;encode)),opts]}
agrees:{[m]
  got:last .kiln.sensitivity[m;t,row];
  moved:{[m;step] last .kiln.predict[m;t,update book:book+\:(0;step)from row]}m;
  all isNear[got[`px`size],last got`book;slope[.kiln.predict m]'[`px`size;1e-6 1e-4],(moved[1e-6]-moved -1e-6)%2e-6]}
.check.true"agrees fits[`px`size!(`standard`change;`log`standard);option[`window;3]]"
.check.true"agrees fits[`px`size`book`y!(`logreturn`withingroup;`robust`isnull;`quantile;`log);none]"
m:fits[`at`px!`timeofday`quantile;none]
.check.true"isNear[last .kiln.sensitivity[m;t,row]`at;slope[.kiln.predict m;`at;1000000000]]"
.check.match["cols .kiln.sensitivity[m;t]";`at`px`size`book]
m:fits[enlist[`px]!enlist`change;option[`nulls;`mean]]
.check.match["where each null .kiln.sensitivity[m;update size:0n from t where i=30]`px`size";{(x;x,30)}asc[value exec first i by sym from t],0#0]
m:fitted[modelOf[((`linear;0N;4);`tanh;(`linear;4;3));`ce;`adam,.01];t;`x`y!(`px`size;`kind)]
s:.kiln.sensitivity[m;t,row]
.check.match["key s";`p`q`r]
.check.true"isNear[last s[`q]`px;slope[{.kiln.probabilities[m;x]`q};`px;1e-6]]"
.check.fails[".kiln.sensitivity[fitted[regression`sgd,.1;t;`x`y!`sym`y];t]";"*all categories*"]

/ clonemodel

m:fitted[regression`adam,.01;ticks;features]
copy:.kiln.clonemodel m
before:.kiln.predict[m;ticks]
.check.match["(.kiln.predict[copy;ticks];.kiln.history copy;.kiln.encoding copy)";(before;.kiln.history m;.kiln.encoding m)]
fit[copy;ticks;option[`seed;1]];
.check.match[".kiln.predict[m;ticks]";before]
/ The optimizer's moments came with it.
.check.match["weights fitted[m;ticks;option[`seed;1]]";weights copy]
.check.match[".kiln.class .kiln.clone m";`module]

/ help

.check.true"all`x`epochs`seed`quiet in .kiln.help[`learn][`options]`option"
.check.true"all`train`metrics`grid in .kiln.help[`tune][`options]`option"
.check.match["key .kiln.help`predict";`function`forms`summary]

.check.done[]
