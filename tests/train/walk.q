/ folds, walk and tune.
\l helpers/check.q
\l kiln.q
\l helpers/tables/models.q
.kiln.setting(`threads;1);

/ Three symbols, every two hours from 08:00 to 16:00, on the weekdays of four weeks.
days:{x where 1<x mod 7}2024.01.01+til 26
t:raze{([]time:x;sym:`a`b`c)}each raze days+\:0D08+0D02*til 5
t:update y:x+.1*count[i]?1f from update x:count[i]?1f from t
rowsWhere:{[start;end] exec i from t where time>=start,time<end}

/ folds

f:.kiln.folds[t;`time`train`test`gap!(`time;7D;5D;0D18)]
starts:2024.01.08 2024.01.13 2024.01.18 2024.01.23
.check.match["cols f";`fold`trainstart`trainend`start`end`train`test]
.check.match["f`test";rowsWhere'[starts;starts+5]]
.check.match["f`train";rowsWhere'[starts-7;f[`start]-0D18]]
.check.match["f`start`end";(min each;max each)@\:t[`time]f`test]
.check.match["f`trainstart`trainend";(min each;max each)@\:t[`time]f`train]
.check.match["first each .kiln.folds[t;`time`train`test`expanding!(`time;7D;5D;1b)]`train";0 0 0 0]
/ Weekends have no fold, and nor has a Monday, with no row in the two days before it.
.check.match["count .kiln.folds[t;`time`train`test!(`time;2D;1D)]";15]
.check.match["count .kiln.folds[t;`time`train`test!(`time;7D;0D00:00:00.000000001)]";75]
/ The order of the rows makes no difference, and dates count in days.
order:neg[count t]?count t
.check.match["asc each order .kiln.folds[t order;`time`train`test`gap!(`time;7D;5D;0D18)]`train";asc each f`train]
.check.match[".kiln.folds[update\"d\"$time from t;`time`train`test!(`time;7D;5D)]`test";f`test]
/ Rows of one time stay together.
.check.match["distinct count each .kiln.folds[t;`time`train`test!(`time;30;10)][`test]til 20";enlist 12]

k:.kiln.folds[t;`time`kfold`gap`embargo!(`time;4;3D;2D18)]
.check.match["raze k`test";til count t]
.check.match["k`train";{[start;end] exec i from t where not time within(start-3D;end+2D18)}'[k`start;k`end]]
.check.match["(til[count t]except raze .kiln.folds[t;`time`by`kfold`gap`embargo!(`time;`sym;4;2;1)][1]`train`test)";(69+til 6),150+til 3]

.check.fails[".kiln.folds[t;`train`test!(7D;5D)]";"*needs the option time*"]
.check.fails[".kiln.folds[t;`time`train`test!(`time;70D;5D)]";"*no fold has rows*"]
.check.fails[".kiln.folds[update\"d\"$time from t;`time`train`test!(`time;7D;0D12)]";"*whole number*"]
.check.fails[".kiln.folds[t;`kfold`train!4 5]";"*kfold trains on all the other rows*"]
.check.fails[".kiln.folds[update time:0Np from t where i=4;`time`folds!(`time;2)]";"*a null at row 4"]
.check.fails[".kiln.folds[([]x:til 200000);`train`test!1 1]";"*limit of 100000 folds"]

/ walk

spans:`time`train`test`gap`quiet!(`time;7D;5D;0D18;1b)
roles:`x`y`by`time`window`nulls`encode!(`x`sym;`y;`sym;`time;4;`fill;enlist[`x]!enlist`change`quantile)
make:{[rows] fitted[regression`adam,.01;rows;roles]}
r:.kiln.walk[make;t;spans]
models:make each t f`train
.check.match["where not null r`predictions";raze f`test]
.check.close["\"e\"$r[`predictions]f`test";"e"$(.kiln.predict[;t]each models)@'f`test]
.check.match["cols r`folds";`fold`trainstart`trainend`start`end`rows`rmse`ic`rankic]
.check.match["r[`folds]`rows";count each f`test]
.check.close["r[`folds]`ic";r[`predictions][f`test]cor't[`y]f`test]

/ No prediction depends on a later row, whichever way the models are made.
change:2024.01.19D12
spoilt:update x:1e3*x,y:neg y,sym:`new from t where time>=change
earlier:{[result] result[`predictions]where t[`time]<change}
learnt:.kiln.learn[;`x`y`by`time`window`epochs`quiet!(`x`sym;`y;`sym;`time;2;1;1b)]
ways:({.kiln.walk[make;x;spans]};{.kiln.walk[learnt;x;spans,option[`seed;1]]};{.kiln.walk[regression`adam,.01;x;spans,roles]})
{.check.true"earlier[ways[",x,"]t]~earlier ways[",x,"]spoilt"}each"012";
.check.true"not r[`predictions]~.kiln.walk[make;spoilt;spans]`predictions"

/ A model is trained on, from fold to fold.
m:regression`adam,.01
r:.kiln.walk[m;t;spans,roles,option[`epochs;2]]
byHand:regression`adam,.01
fit[byHand;;roles]each t f`train;
.check.match["weights m";weights byHand]
.check.fails[".kiln.walk[regression`adam,.01;t;option[`kfold;3]]";"*tested on rows that it was trained on*"]

/ Booleans have no null, several targets are a table, and keys stay keys.
ups:`time`sym xkey update y:x>.5 from t
r:.kiln.walk[fitted[modelOf[perceptron;`bcelogits;`adam,.1];;none];ups;spans]
.check.match["(type r`predictions;-2#cols r`folds)";(5h;`logloss`accuracy)]
r:.kiln.walk[{fitted[modelOf[enlist(`linear;0N;2);`mse;`adam,.1];x;`x`y`quantiles!(`x;`y;.1 .9)]};t;spans]
.check.match["(cols p;where not null(p:r`predictions)`y_q90)";(`y_q10`y_q90;raze f`test)]
.check.match["last cols .kiln.walk[make;t;spans,option[`metrics;enlist[`bias]!enlist{avg x-y}]]`folds";`bias]

/ Chunks: a gap of part of a day takes the day.
day:{[date] select from t where date="d"$time}
plain:{[data] fitted[regression`sgd,.1;data;`x`y`shuffle`batchsize!(`x;`y;0b;15)]}
chunked:.kiln.walk[plain;(day;days);spans]
.check.match[".kiln.folds[(day;days);`quiet _ spans][1]`train`test";(5+til 5;10 11 12)]
.check.match["days .kiln.folds[(day;days);`quiet _ spans][2]`train";2024.01.11 2024.01.12 2024.01.15 2024.01.16]
.check.close["\"e\"$chunked`predictions";"e"$.kiln.walk[plain;t;spans,option[`gap;1D]]`predictions]
.check.fails[".kiln.folds[(day;til 5);`train`test!(2D;1D)]";"*keys that are dates or times"]

.check.fails[".kiln.walk[{1};t;spans]";"*the result of the function*"]
.check.fails[".kiln.walk[{'\"no\"};t;spans]";"walk: fold 0: no"]
.check.fails[".kiln.walk[make;t;spans,option[`epochs;1]]";"*unknown option `epochs*"]

/ tune

tried:{[rows;options] fitted[regression`sgd,.1;rows;(`x`y!`x`y),options]}
grid:`lr`batchsize!(0 .1;16 1000)
.check.match["cols g:.kiln.tune[tried;t;spans,option[`grid;grid]]";`trial`lr`batchsize`rmse`ic`rankic`deviation]
.check.match["`lr`batchsize#`trial xasc g";([]lr:0 0 .1 .1;batchsize:16 1000 16 1000)]
.check.match["first[g]`lr`batchsize";(.1;16)]
.check.close["first[g]`rmse`deviation";(avg;dev)@\:.kiln.walk[tried[;`lr`batchsize!(.1;16)];t;spans][`folds]`rmse]
drawn:{[opts] .kiln.tune[tried;t;(`folds`quiet`seed!(1;1b;4)),opts]}
.check.match["count distinct`lr`batchsize#drawn`grid`draws!(grid;3)";3]
.check.match["drawn`grid`draws!(grid;3)";drawn`grid`draws!(grid;3)]
.check.match["count distinct drawn[`grid`draws!(`lr`schedule!({rand .1};`cosine);3)]`lr";3]
.check.true"{x~desc x}drawn[`grid`metrics!(grid;`r2)]`r2"
.check.fails["drawn option[`grid;enlist[`lr]!enlist{rand .1}]";"*needs the option draws"]
.check.fails["drawn option[`grid;`a`b!2#enlist til 1000]";"*limit of 100000 combinations*"]

.check.done[]
