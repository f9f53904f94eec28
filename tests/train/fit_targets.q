/ Targets beyond one estimate each: quantiles, a mean with its deviation, nulls in some, and free outputs.
\l helpers/check.q
\l kiln.q
\l helpers/tables/models.q
.kiln.dtype`double;
.kiln.setting(`threads;1);

linear:{[outputs;loss] modelOf[enlist(`linear;0N;outputs);loss;`adam,.1]}
normal:{sqrt[-2*log x?1f]*cos 2*acos[-1]*x?1f}
n:2000
t:update y:100+(10*a)+(1+2*a)*normal n from([]a:n?1f)
long:`x`y`epochs`batchsize`schedule!(`a;`y;30;200;`cosine)
scores:{[m;t] .kiln.score[.kiln.compile[m;::];t]}
within1e3:{1e-3>max abs raze over value[flip x]-value flip y}
file:`$":",first system"mktemp"
reloaded:{.kiln.save[file;x]; .kiln.load file}

/ Quantiles

m:fitted[linear[3;`mse];t;long,`quantiles`metrics!(.025 .5 .9;`mae)]
p:.kiln.predict[m;t]
.check.match["cols p";`y_q2_5`y_q50`y_q90]
.check.true"all .02>abs .025 .5 .9-avg each t[`y]</:value flip p"
.check.true".02>abs last[.kiln.history[m]`mae]-avg abs t[`y]-p`y_q50"
/ Far from the training rows, the three lines have crossed.
far:([]a:-50 50f)
.check.true"all{all 0<=1_deltas value x}each .kiln.predict[m;far]"
.check.true"within1e3[scores[m;t,update y:0f from far];.kiln.predict[m;t,update y:0f from far]]"
.check.match["key scores[m;first t]";cols p]
.check.match[".kiln.predict[reloaded m;t]";p]
.check.match[".kiln.predict[fitted[linear[3;(`quantileloss;.025 .5 .9)];t;long];t]";p]
.check.fails["fit[m;t;option[`quantiles;.1 .5 .9]]";"*fitted for other quantiles*"]
.check.fails["fit[linear[2;`mse];t;option[`quantiles;.9 .1]]";"*must ascend"]
.check.fails["fit[linear[1;`mse];t;option[`quantiles;.1 .9]]";"*need 2 outputs*"]

/ Each quantile of a vector is a vector. The outputs are in the order of the target's numbers.
curves:([]a:0 1f;y:(0 10f;2 12f))
m:zeroed[1;4;`mse;0f]
.kiln.parm(m;`0.bias;1 -1 3 2f);
fit[m;curves;option[`quantiles;.1 .9]];
.check.close["first .kiln.predict[m;curves]";`y_q10`y_q90!(0 13f;2 14f)]

/ A mean and its deviation

.check.close[".kiln.gaussian(enlist 1f,log 2;enlist 5f)";2+log 2]
m:fitted[linear[2;`gaussian];t;long]
p:.kiln.predict[m;([]a:.1 .5 .9)]
.check.match["cols p";`y`y_deviation]
/ Three standard errors, at the noisy end.
.check.true"all .35>abs p[`y]-101 105 109"
.check.true"all .12>abs -1+p[`y_deviation]%1.2 2 2.8"
.check.true"within1e3[scores[reloaded m;t];.kiln.predict[m;t]]"

/ Encodings of a target

growth:update y:exp 3*a from t
m:fitted[linear[1;`mse];growth;long,`encode`metrics!(enlist[`y]!enlist`log;`rmse)]
.check.true"all .01>abs -1+.kiln.predict[m;growth]%growth`y"
.check.true".05>last .kiln.history[m]`rmse"
.check.fails["fit[m;update y:0f from growth where i=7;none]";"*has 0 at row 7, which has no logarithm"]
m:fitted[zeroed[1;1;`mse;0f];t;option[`encode;enlist[`y]!enlist`robust]]
.check.close["first .kiln.predict[m;t]";med t`y]

/ Targets that are null for some horizons only

horizons:([]a:til 6;near:1 2 3 4 5 0n;far:2 4 6 0n 0n 0n;w:1 2 3 4 5 6f)
both:`x`y`partial`epochs`metrics`encode!(`a;`near`far;1b;1;`mae;`near`far!`raw`raw)
summaryOf:{[loss;opts] `loss`mae`rows`skipped#first fit[zeroed[1;2;loss;0f];horizons;both,opts]}
expected:`loss`mae`rows`skipped!(avg 1 4 9 16 25 4 16 36f;avg 3 4;5;1)
.check.close["summaryOf[`mse;none]";expected]
.check.close["summaryOf[`mse;option[`batchsize;2]]";expected]
.check.close["summaryOf[`l1;option[`loss;{.kiln.mse(x;y;`reduce`none)}]]";expected]
.check.close["summaryOf[`mse;`weight`batchsize!(`w;2)]`loss";1 2 3 4 5 1 2 3 wavg 1 4 9 16 25 4 16 36f]
.check.match["summaryOf[`mse;option[`partial;0b]]`rows";3]
.check.fails["summaryOf[`mse;option[`loss;{.kiln.mse(x;y)}]]";"*a value for each target of each row"]
/ One step of 1 from zero moves each bias by the sum of its own known targets, times 2 over 8.
m:fitted[zeroed[1;2;`mse;1f];horizons;both]
.check.close[".kiln.tensor .kiln.parm(m;`0.bias)";15 12%4]
labels:([]a:til 4;u:`p`q``p;v:``r`s`t)
.check.close["first fit[zeroed[1;5;`ce;0f];labels;`x`y`partial!(`a;`u`v;1b)]`loss";avg log 2 3]

/ A loss of one's own, with any number of outputs

sumOfThree:{[output;target] .kiln.mse(.kiln.Sum(output;1;1b);target)}
small:update y:a-.5 from t
m:fitted[linear[3;`mse];small;long,`outputs`loss!(3;sumOfThree)]
p:.kiln.predict[m;small]
.check.match["distinct count each p";enlist 3]
.check.true"all .01>abs small[`y]-sum each p"
.check.true"1e-4>max abs raze p-scores[reloaded m;small]"
.check.fails["fit[linear[3;`mse];t;option[`outputs;3]]";"*outputs is for a loss function*"]
.check.fails["fit[linear[3;`mse];t;`outputs`loss`metrics!(3;sumOfThree;`mae)]";"*write a metric in q"]

hdel file;
.check.done[]
