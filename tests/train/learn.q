/ learn: what it chooses, and that the result is an ordinary model.
\l helpers/check.q
\l kiln.q
\l helpers/tables/models.q
.kiln.setting(`threads;1);

learn:{[data;opts] .kiln.learn[data;(`quiet`seed!(1b;1)),opts]}
brief:{[data;opts] learn[data;option[`epochs;2],opts]}
normal:{sqrt[-2*log x?1f]*cos 2*acos[-1]*x?1f}
rmse:{sqrt avg d*d:x-y}
lossOf:{[m] first .kiln.model[m][`loss]`module}
encodingsOf:{[m] exec encoding by column from .kiln.encoding m}
kinds:{[m] .kiln.summary[m]`kind}
isCompiled:{[m;t]
  plan:.kiln.compile[m;::];
  scores:.kiln.score[plan;t]; expected:.kiln.predict[m;t];
  (not`aten in .kiln.explain[plan]`engine)&(null[scores]~null expected)&all(1e-3*dev expected)>0^abs scores-expected}

/ A table as it comes: nulls, a wild value, dates, a symbol of many values, and columns that hold nothing.
awkward:{[n]
  t:([]id:n?0Ng;empty:0n;at:2024.01.01D+n?28D;px:n?4f;size:n?1000;venue:n?`a`b`c;name:n?`$string til 400);
  t:update y:sin[3*px]+(size>500)+(venue=`b)+(12:00<"u"$at)+.05*normal n from t;
  t:update px:0n,y:2f from t where .05>n?1f;
  update size:1000000000000 from t where i in 5 6 7}
t:awkward 3000
later:awkward 500
m:learn[t;option[`epochs;12]]
.check.match["encodingsOf m";`at`name`px`size`venue`y!(`timeofday`dayofweek`robust;1#`index;`robust`isnull;1#`robust;1#`index;1#`standard)]
.check.true"`piecewise in kinds m"
.check.true"rmse[later`y;.kiln.predict[m;later]]<.3*dev later`y"
.check.true"isCompiled[m;later]"
/ A new venue is taken to lie between the known ones.
.check.true"(avg .kiln.predict[m;update venue:`new from later]-.kiln.predict[m;update venue:`a from later])within .1 .7"
file:`$":",first system"mktemp"
.kiln.save[file;m];
.check.match[".kiln.predict[.kiln.load file;later]";.kiln.predict[m;later]]
.check.match["count .kiln.history m";12]
.check.true"rmse[later`y;.kiln.predict[fitted[m;t;none];later]]<.35*dev later`y"

/ A long tail keeps its scale, and a bad print later on is cut back.
tailed:update y:delay+normal 2000 from([]delay:10*exp 1.3*normal 2000)
m:learn[tailed;option[`epochs;8]]
.check.match["encodingsOf[m]`delay";`robust`standard]
.check.true"all .1>abs -1+.kiln.predict[m;([]delay:200 400f)]%200 400"
.check.true"(3*max tailed`y)>abs first .kiln.predict[m;([]delay:enlist 1e12)]"

/ seed

small:400#`px`size`venue`y#t
.check.true"weights[brief[small;none]]~weights brief[small;none]"
.check.true"not weights[brief[small;none]]~weights brief[small;option[`seed;2]]"

/ The loss follows the target.

lossFor:{[target] lossOf brief[update y:target from small;none]}
.check.match["lossFor each(400?1f;400?0b;400?2;400?5;400?`p`q`r)";`mse`bcelogits`bcelogits`mse`ce]
.check.match["lossOf brief[update y:{x,neg x}normal[1500]*exp .5*normal 1500 from t;option[`x;`px]]";`huber]
.check.match["lossOf brief[update y:exp 2*normal 3000 from t;option[`x;`px]]";`mse]
/ One bad print among the targets does not drown the others.
m:learn[update y:?[i=77;1e9;2f*size]from([]size:til 1000);option[`epochs;20]]
.check.true"100>max abs 200 1000-.kiln.predict[m;([]size:100 500)]"
.check.match["lossOf brief[update w:i<>7,y:?[i=7;1e9;i%400]from small;`y`weight!`y`w]";`mse]
.check.match["count .kiln.history brief[update pair:i div 2 from small;`y`by!`y`pair]";2]
.check.match["cols .kiln.predict[brief[small;option[`quantiles;.1 .9]];small]";`y_q10`y_q90]
.check.match["cols .kiln.predict[brief[small;option[`loss;`gaussian]];small]";`y`y_deviation]
.check.match["lossOf brief[update day:i div 20 from small;`y`loss`batchby!`y`ic`day]";`ic]
.check.match["sum .kiln.history[brief[small;`y`validate!(`y`px;0)]]`skipped";0]
.check.match["count first .kiln.predict[brief[small;`outputs`loss!(2;{.kiln.mse(.kiln.Sum(x;1;1b);y)})];small]";2]
.check.fails["brief[small;option[`y;`y`venue]]";"*mixes classes and numbers*"]
.check.match["lossOf brief[inChunks[100;small];none]";`mse]
.check.match["count .kiln.predict[brief[2#small;option[`x;`size]];small]";400]

/ A weak signal: a linear one gets the linear network, and a product does not.

noisy:{[n;signal] update y:normal[n]+signal[a;b]from([]time:til n;a:normal n;b:normal n;c:normal n;d:normal n)}
onNoise:{[signal] learn[noisy[8000;signal];`time`epochs!(`time;6)]}
fresh:noisy[2000;+]
m:onNoise{.1*x-y}
.check.true"not`ensemble in kinds m"
.check.true".95<.kiln.predict[m;fresh]cor fresh[`a]-fresh`b"
.check.true".8<.kiln.predict[onNoise{.25*x*y};fresh]cor fresh[`a]*fresh`b"

/ With a window it reads each step's symbols and a price's changes, and its plan works ahead.

n:3000
walk:update px:100+sums step by sym from([]time:til n;sym:n?`a`b;side:n?`B`S;step:.01*normal n)
walk:update y:(1e4*step*prev step)+2 xprev side=`B by sym from walk
m:learn[walk;`x`y`by`time`window`epochs!(`px`side`sym;`y;`sym;`time;4;12)]
.check.match["encodingsOf[m]`px`side`sym";(`robust`change;1#`onehot;1#`index)]
.check.true"`lstm in kinds m"
.check.true".8<{(x i)cor y i:where not null x+y}[walk`y;.kiln.predict[m;walk]]"
.check.true"isCompiled[m;walk]"
.check.true"`prepare in .kiln.explain[.kiln.compile[m;::]]`phase"

/ Options of fit

m:brief[small;`members`validate`metrics`nulls`encode!(3;small;`rankic;`drop;enlist[`size]!enlist`quantile)]
.check.match["(encodingsOf[m]`size;`valrankic in cols .kiln.history m)";(1#`quantile;1b)]
.check.match["(encodingsOf[m]`px;null .kiln.predict[m;small])";(1#`robust;null small`px)]
m:brief[small;`members`validate!(3;0)]
.check.match["first first exec shape from .kiln.summary[m]where kind=`memberlinear";3]
/ A budget that is used up at once leaves one step of the first network.
.check.match["count .kiln.history learn[small;option[`budget;1e-6]]";1]
hdel file;
saved:`checkpoint`resume!(file;1b)
.check.true"weights[brief[small;saved]]~weights brief[small;saved,option[`seed;2]]"
.check.fails["learn[0#small;none]";"learn: the table has no rows"]
.check.fails["learn[update string venue from small;none]";"*`venue holds strings*"]
.check.fails["learn[small;option[`epoch;1]]";"*unknown option `epoch*"]

hdel file;
.check.done[]
