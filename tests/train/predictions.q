/ What fit learns comes back from predict in the target's own units and type.
\l helpers/check.q
\l kiln.q
.kiln.seed 1; system"S 1";

fitted:{[t;outputs;loss;opts]
  net:.kiln.module .kiln.seq(`sequential;`flatten;(`linear;0N;outputs));
  m:.kiln.model(net;.kiln.loss loss;.kiln.opt(`adam;net;.1));
  .kiln.fit[m;t;(`x`epochs`quiet`schedule!(`a;60;1b;`cosine)),opts];
  m}
near:{[x;y;tolerance] all tolerance>raze abs x-y}
none:()!()
a:"f"$til 200

t:([]a;y:1e6+3*a)
.check.true["near[.kiln.predict[fitted[t;1;`mse;none];t];t`y;.5]"]
.check.match["type .kiln.predict[fitted[update\"e\"$y from t;1;`mse;none];t]";8h]
.check.match["type .kiln.predict[fitted[update\"j\"$y from t;1;`mse;none];t]";9h]
t:([]a;y:2024.01.01+til 200)
.check.match[".kiln.predict[fitted[t;1;`mse;none];t]";t`y]
t:([]a;y:2024.06.03D12+10*til 200)
.check.true["near[.kiln.predict[fitted[t;1;`mse;none];t];t`y;0D00:00:00.000000002]"]
.check.match["first .kiln.predict[fitted[t;1;`mse;enlist[`window]!enlist 2];t]";0Np]

t:([]a;p:2*a;v:a,'5-a)
both:.kiln.predict[fitted[t;3;`mse;enlist[`y]!enlist`p`v];t]
.check.match["cols both";`p`v]
.check.true["near[both`p;t`p;.5]and near[both`v;t`v;.5]"]

/ Classes, far apart
a:"f"$200#0 10 20
t:([]a;y:200#`up`flat`down)
m:fitted[t;3;`ce;none]
.check.match[".kiln.predict[m;t]";t`y]
p:.kiln.probabilities[m;t]
.check.match["cols p";`down`flat`up]
.check.close["sum value flip p";200#1f]
.check.match["{x?max x}each p";t`y]
.check.match[".kiln.predict[m;0#t]";`symbol$()]
.check.match["count .kiln.probabilities[m;0#t]";0]
.check.match["2#.kiln.predict[fitted[t;3;`ce;enlist[`window]!enlist 2];t]";``flat]
.check.match[".kiln.predict[fitted[update y:200#10 -1 9i from t;3;`ce;none];t]";200#10 -1 9i]
.check.match[".kiln.predict[fitted[update y:200#\"UFD\" from t;3;`multimargin;none];t]";200#"UFD"]
.check.fails["fitted[t;1;`mse;none]";"*target `y holds symbols, which need a loss for classes, such as ce"]
.check.fails["fitted[t;1;`bcelogits;none]";"*needs two classes*have 3"]
.check.fails["fitted[t;3;`ce;enlist[`metrics]!enlist`auc]";"*auc needs two classes*"]
.check.fails["fitted[t;3;`ce;enlist[`metrics]!enlist`mae]";"*mae is for regression*"]
.check.match["last exec skipped from .kiln.history fitted[update y:`new from t where i>197;3;`ce;`validate`epochs!(.1;1)]";2]

t:update high:a>15 from t
m:fitted[t;5;`ce;enlist[`y]!enlist`y`high]
.check.match[".kiln.predict[m;t]";`y`high#t]
.check.match["cols .kiln.probabilities[m;t]";`y_down`y_flat`y_up`high_0`high_1]

/ Yes or no
m:fitted[t;1;`bcelogits;enlist[`y]!enlist`high]
.check.match[".kiln.predict[m;t]";t`high]
.check.match[".5<.kiln.probabilities[m;t]";t`high]
.check.match["3#.kiln.predict[fitted[t;1;`bcelogits;`y`window!(`high;2)];t]";0N 0 1h]
t:update side:`buy`sell"j"$high from t
m:fitted[t;1;`bcelogits;enlist[`y]!enlist`side]
.check.match[".kiln.predict[m;t]";t`side]
.check.match["{x?max x}each .kiln.probabilities[m;t]";t`side]
t:([]a;y:200#.2 .5 .8)
.check.true["near[.kiln.predict[fitted[t;1;`bcelogits;none];t];t`y;.01]"]
.check.fails["fitted[update y*2 from t;1;`bcelogits;none]";"*targets from 0 to 1*has 1.6 at row 2"]
.check.fails[".kiln.probabilities[fitted[t;1;`mse;none];t]";"*predicts numbers*"]
.check.fails["fitted[t;1;`mse;enlist[`metrics]!enlist`accuracy]";"*accuracy is for classification*"]

t:([]a;y:200#1 3 9)
.check.true["near[.kiln.predict[fitted[t;1;`poissonloss;none];t];t`y;.05]"]

/ Weights: the best constant is the weighted mean
t:([]a:200#1f;y:200#0 10f;w:200#3 1)
.check.true["near[.kiln.predict[fitted[t;1;`mse;enlist[`weight]!enlist`w];t];2.5;.1]"]
.check.fails["fitted[update w:-1 from t where i=3;1;`mse;enlist[`weight]!enlist`w]";"*`w, has a negative value at row 3"]
.check.fails["fitted[update w:0N from t where i=3;1;`mse;enlist[`weight]!enlist`w]";"*`w, has a null at row 3"]

/ With no options at all
net:.kiln.module enlist(`linear;0N;1)
history:.kiln.fit[.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.1));([]a;y:a);::]
.check.match["cols history";`epoch`loss`lr`rows`skipped`dropped`seconds]
.check.match["history`epoch`rows";(1+til 10;10#200)]
.check.done[]
