/ score's arguments, and streams: ticks fed one by one give what predict gives on the whole table.
\l helpers/check.q
\l kiln.q
.kiln.seed 1; system"S 1";

network:{[layers] .kiln.module .kiln.seq`sequential,layers}
near:{[x;y] x:"f"$(raze/)x,(); y:"f"$(raze/)y,(); $[null[x]~null y;all 1e-4>=0^abs[x-y]%1+abs y;0b]}
one:{[name;item] enlist[name]!enlist item}
operations:{[plan] exec operation from .kiln.explain plan}

/ A bare module
net:network((`linear;3;4);(`batchnorm1d;4);`relu;`drop;(`linear;4;2))
plan:.kiln.compile[net;one[`size;3]]
x:(1 2 3e;4 5 6e)
expected:.kiln.evaluate(net;x)
.check.close[".kiln.score[plan;x]";expected]
{.check.close[".kiln.score[plan;",x,"]";expected 0]}each("1 2 3e";"1 2 3";"(1;2f;3h)";"`a`b`c!1 2 3f");
.check.close[".kiln.score[plan;([]a:1 4;b:2 5f;c:3 6e)]";expected]
.check.match[".kiln.score[plan;1 0N 3]";0N 0Ne]
.check.match[".kiln.score[plan;()]";()]
.check.match["operations plan";`$("linear+batchnorm1d+relu";"linear")]
.check.match[".kiln.class plan";`plan]
.kiln.parm(net;`0.weight;4 3#0e); .kiln.free net;
.check.close[".kiln.score[plan;x]";expected]
.check.fails[".kiln.score[plan;1 2e]";"score: an input must be 3 numbers, and this has a list of 2 reals"]
.check.fails[".kiln.score[plan;(1 2 3e;`a`b`c)]";"*this has a list of 3 symbols"]
.check.fails[".kiln.score[plan;([]a:1 2)]";"*the table has 1 column"]
net:network enlist(`linear;3;1)
.check.fails[".kiln.compile[net;::]";"compile: *needs the option size*"]
.check.fails[".kiln.compile[net;one[`size;4]]";"compile: linear needs 3 features*"]
.check.fails[".kiln.compile[net;one[`size;100000 100000]]";"*past the limit*"]
.check.fails[".kiln.compile[net;`size`carry!(3;1b)]";"*carry needs an lstm*"]
.check.fails[".kiln.compile[network enlist(`linear;0N;1);one[`size;3]]";"*still 0N*"]
.check.fails[".kiln.compile[network enlist(`gru;3;2);one[`size;5 3]]";"*mixes the rows of a batch*"]

/ Zeros are passed over only where that cannot hide a null weight
net:network(`relu;(`linear;64;64))
.kiln.parm(net;`1.weight;.[64 64#1e;0 0;:;0Ne]);
.check.match["where null .kiln.score[.kiln.compile[net;one[`size;64]];64#-1e]";enlist 0]

/ Callbacks run inside a plan
twice:{[m;x] if[again;.kiln.score[plan;1 2 3e]]; .kiln.mul(x;2)}
again:0b
plan:.kiln.compile[net:network((`linear;3;2);(`callback;`double;`twice);`tanh);one[`size;3]]
.check.close[".kiln.score[plan;x]";.kiln.evaluate(net;x)]
again:1b
.check.fails[".kiln.score[plan;x]";"*cannot use the plan that is calling it"]
again:0b

/ Fitted models
n:300
t:([]time:2024.01.01D+0D00:07*til n;sym:n?`a`b`c;venue:n?2;px:100+sums -.5+n?1f;size:n?1000;side:n?`B`S;book:(n,3)#(3*n)?1e)
t:update y:px+n?1f,up:n?0b,kind:n?`p`q`r from t
holes:update px:0n from t where 0=i mod 17
fitted:{[net;loss;data;opts]
  m:.kiln.model(net;.kiln.loss loss;.kiln.opt(`adam;net;.01));
  .kiln.fit[m;data;(`x`y`epochs`quiet!(`px`size`side`book;`y;1;1b)),opts];
  m}
/ Row by row, and in uneven tables
streams:{[m;data]
  plan:.kiln.compile[m;::];
  expected:.kiln.predict[m;data];
  byRow:.kiln.score[plan]each data;
  .kiln.forget plan;
  near[byRow;expected]and near[raze .kiln.score[plan]each 0 1 4 150_data;expected]}
mlp:{[outputs] network(`flatten;(`linear;0N;40);`relu;(`linear;40;outputs))}
windowed:`by`time`window!(`sym;`time;6)
batchfirst:one[`batchfirst;1b]
turn:(`transpose;1;2)
tail:(`flatten;(`linear;0N;1))
lastStep:((`select;1;-1);(`linear;0N;1))

m:fitted[mlp 1;`mse;t;()!()]; plan:.kiln.compile[m;::]
expected:.kiln.predict[m;t]
.check.true["streams[m;t]"]
.check.match["type each(.kiln.score[plan;t 0];.kiln.score[plan;t];.kiln.score[plan;0#t])";-9 9 9h]
domain:`S`B
.check.true["near[.kiln.score[plan]each update`domain$side from reverse[cols t]xcols t;expected]"]
.check.true["near[.kiln.score[plan;`time xkey update`domain$side,\"f\"$size from t];expected]"]
.check.true["near[.kiln.score[plan;value each`px`size`side`book#t];expected]"]
.check.true["near[.kiln.score[plan;t[0]`px`size`side`book];expected 0]"]
.check.fails[".kiln.score[plan;`px _ t 0]";"score: column `px is missing"]
.check.fails[".kiln.score[plan;1 2f]";"*the values of `px`size`side`book, got a list of 2 floats"]
.check.fails[".kiln.score[plan;@[t 0;`side;string]]";"*`side holds strings*"]
.check.fails[".kiln.score[plan;@[t 0;`px;:;.z.d]]";"*`px holds dates, and the model was fitted on floats"]
.check.fails[".kiln.score[plan;1_holes]";"*`px has a null at row 16*nulls*"]

{.check.true["streams[fitted[mlp 1;`mse;holes;windowed,`nulls`x`encode!(`",x,";`px`size`time`venue;`px`time`venue!(`change;`timeofday`dayofweek;`onehot))];holes]"]}each("drop";"mean";"fill");
.check.true["streams[fitted[mlp 1;`mse;t;windowed,one[`by;`sym`venue]];t]"]
.check.true["streams[fitted[mlp 1;`mse;t;`by`encode!(`sym;one[`px;`change])];t]"]

/ What the next window can reuse is kept
m:fitted[network(turn;(`conv1d;0N;5;2);`relu;(`conv1d;5;7;2;one[`dilate;2]);`tanh),tail;`mse;t;windowed]
.check.true["streams[m;t]"]
steps:.kiln.explain .kiln.compile[m;::]
.check.match["exec size from steps where operation like\"conv*\"";(5 1;7 1)]
.check.match["exec state from steps where state>0";4*(2*8;3*5;3*7)]
m:fitted[network enlist[(`lstm;0N;9;`layers`batchfirst!(2;1b))],lastStep;`mse;t;windowed]
.check.true["streams[m;t]"]
steps:select from .kiln.explain[.kiln.compile[m;::]]where operation=`project
.check.match["exec size from steps where phase=`answer";(1 36;1 36)]
.check.match["exec size from steps where phase=`prepare";(1 36;5 36;1 36)]
.check.true["streams[fitted[network(turn;(`conv1d;0N;5;3;one[`pad;1]);(`maxpool1d;2)),tail;`mse;t;windowed];t]"]
.check.true["streams[fitted[network(turn;(`pad1d;2 0);(`conv1d;0N;6;3);(`groupnorm;2;6)),tail;`mse;t;windowed];t]"]
.check.true["streams[fitted[network((`linear;0N;8);(`layernorm;8);(`transpose;0;1);(`encoderlayer;8;2;11);(`select;0;-1);(`linear;8;1));`mse;t;windowed];t]"]
net:.kiln.module(`sequential;(`seqjoin;`sequential`identity;.kiln.seq(`sequential;(`embed;0N;3);(`flatten;2));enlist(`cat;2));enlist(`gru;0N;5;batchfirst);enlist lastStep 0;enlist lastStep 1)
m:fitted[net;`mse;t;windowed,`x`encode!(`px`sym`side;`sym`side!`index`index)]
.check.true["streams[m;update side:`new from t where i>280]"]
.check.match["count select from .kiln.explain[.kiln.compile[m;::]]where engine=`aten";0]

/ Kiln's own layers
causal:(turn;(`causalconv1d;0N;5;3);`relu;(`causalconv1d;5;7;2;4);turn;(`rmsnorm;0N))
.check.true["streams[fitted[network causal,tail;`mse;t;windowed];t]"]
.check.true["streams[fitted[network causal,(`laststep;(`linear;0N;1));`quantileloss;t;windowed];t]"]
{[normfirst]
  m::fitted[network((`linear;0N;8);(`encoderlayer;8;2;11;`batchfirst`normfirst!1b,normfirst);`laststep;(`linear;8;1));`mse;t;windowed];
  .check.true["streams[m;t]"]}each 01b;
net:network causal,((`gru;0N;4;batchfirst);turn;(`causalconv1d;4;2;3;2);turn)
x:"e"$40 3#120?1f
expected:.kiln.evaluate(net;enlist x)
plan:.kiln.compile[net;`size`carry!(3;1b)]
.check.true["near[raze .kiln.score[plan]each 0 1 10_x;expected]"]
.check.true[".kiln.forget plan; near[.kiln.score[plan]each x;expected]"]

/ Classes and several targets
m:fitted[mlp 3;`ce;t;windowed,one[`y;`kind]]
.check.match[".kiln.score[.kiln.compile[m;::]]each t";.kiln.predict[m;t]]
.check.true["near[value flip .kiln.score[.kiln.compile[m;one[`probabilities;1b]]]each t;value flip .kiln.probabilities[m;t]]"]
m:fitted[mlp 1;`bcelogits;t;one[`y;`up]]
.check.match[".kiln.score[.kiln.compile[m;::]]each t";.kiln.predict[m;t]]
m:fitted[mlp 4;`mse;t;`x`y!(`px;`y`book)]
.check.true["near[value flip .kiln.score[.kiln.compile[m;::]]each t;value flip .kiln.predict[m;t]]"]

/ A rejected tick, or table, leaves the state as it was
m:fitted[mlp 1;`mse;t;windowed,one[`encode;one[`px;`change]]]; plan:.kiln.compile[m;::]
expected:.kiln.predict[m;t]
.kiln.score[plan;100#t];
.check.fails[".kiln.score[plan;t 50]";"*`time is out of order*"]
.check.fails[".kiln.score[plan;@[t 100;`size;:;0N]]";"*`size has a null*"]
.check.fails[".kiln.score[plan;@[t 100;`time;:;0Np]]";"*gives the order of the rows, and has a null*"]
.check.fails[".kiln.score[plan;update size:0N from(update sym:`new from 100_t where i<20)where i=150]";"*null at row 150*"]
.check.true["near[.kiln.score[plan;100#100_t];100#100_expected]"]
.check.match["null .kiln.score[plan;@[t 0;`sym;:;`new]]";1b]
.check.fails[".kiln.forget(plan;\"a\")";"forget: the groups of column `sym have the type symbol, got char*"]
.check.fails[".kiln.forget(plan;\"abc\")";"*type symbol, got char: cast it with `$"]
.check.fails[".kiln.forget(plan;([]sym:0 1))";"*type symbol, got long"]
.check.fails[".kiln.score[plan;@[t 200;`sym;:;\"a\"]]";"score: *type symbol, got char*"]
.kiln.forget(plan;`a);
.check.true["near[.kiln.score[plan;200_t];-100#.kiln.predict[m;delete from t where sym=`a,i<200]]"]

/ Numbers of any type name the same group, but a date is no timestamp.
daily:update day:"d"$time from t
m:fitted[mlp 1;`mse;daily;`by`window!(`venue`day;2)]; plan:.kiln.compile[m;::]
/ The rows' columns differ in order, so that they stay a list. A call that fails settles no type.
.check.fails[".kiln.score[plan;(@[daily 0;`day;\"p\"$];reverse daily 1)]";"*`day have the type timestamp, got date"]
.kiln.score[plan;daily];
.check.fails[".kiln.forget(plan;select venue,day:time from daily)";"*`day have the type date, got timestamp"]
.check.match["null .kiln.score[plan;last daily]";0b]
.check.match[".kiln.forget(plan;select\"h\"$venue,day from daily); null .kiln.score[plan;last daily]";1b]

/ Carried state is the network run over the whole of each group
{[kind]
  net::network((`linear;3;5);`tanh;(kind;5;18;`layers`batchfirst!(2;1b));(`linear;18;2));
  x::"e"$40 3#120?1f;
  plan::.kiln.compile[net;`size`carry!(3;1b)];
  .check.true["near[raze .kiln.score[plan]each 0 1 10_x;.kiln.evaluate(net;enlist x)]"];
  .check.fails[".kiln.score[plan;(x 0;1 2e)]";"*must be 3 numbers*"];
  .check.close[".kiln.score[plan;x 0]";last first .kiln.evaluate(net;enlist x,1#x)]
  }each`lstm`gru`rnn;
net:network(turn;(`conv1d;0N;4;3);turn;(`gru;4;6;batchfirst)),lastStep
m:fitted[net;`mse;t;windowed,`x`encode!(`px`size;`px`size`y!`raw`raw`raw)]
history:"e"$value each select px,size from t where sym=last sym
.check.true["near[last .kiln.score[.kiln.compile[m;one[`carry;1b]];t];.kiln.evaluate(net;enlist history)]"]
.check.fails[".kiln.compile[network enlist(`lstm;3;2;`batchfirst`bi!11b);`size`carry!(3;1b)]";"*forwards only*"]

/ Whatever follows or precedes carried state is right for the whole history, or is refused.
carries:{[layers]
  net:network layers;
  history:"e"$30 3#90?1f;
  near[3_.kiln.score[.kiln.compile[net;`size`window`carry!(3;4;1b)]]each history;
    {[net;rows] first .kiln.evaluate(net;enlist rows)}[net]each(4+til 27)#\:history]}
gru:{[inputs] (`gru;inputs;5;batchfirst)}
.check.true["carries(turn;(`conv1d;3;4;3);(`causalconv1d;4;4;3);turn;gru 4;`laststep)"]
.check.true["carries(gru 3;turn;(`causalconv1d;5;2;2;40);(`maxpool1d;2;1);(`laststep;2))"]
.check.fails[;"compile: carry keeps only a state*would need its whole history*"]each(
  "carries(gru 3;turn;(`adaptmax1d;1);`flatten)";
  "carries(gru 3;(`selfattention;5;1);`laststep)";
  "carries(gru 3;(`select;1;0))";
  "carries(turn;(`conv1d;3;4;3;1;1);turn;gru 4;`laststep)");
.check.fails[".kiln.compile[network(gru 3;`flatten;(`linear;20;1));`size`window`carry!(3;4;1b)]";"compile: carry needs*any number of steps*"]

/ A null gives a null, and leaves carried state as it was.
plan:.kiln.compile[net:network(gru 3;`laststep);`size`carry!(3;1b)]
expected:.kiln.score[plan;5#x]
.kiln.forget plan;
.check.close[".kiln.score[plan;(2#x),(1 0N 1e;0w 0 0e),x 2 3]";(2#expected),(2 5#0Ne),expected 2 3]
.check.close[".kiln.score[plan]each(3#0Ne;x 4)";(5#0Ne;expected 4)]

/ Large raw features lose no digits before batch normalisation: the plan agrees with the network in floats.
large:update px:5e4+px,size:1e6+size%1000 from t
net:network((`batchnorm1d;5);(`linear;5;1))
m:fitted[net;`mse;large;`x`encode`epochs!(`px`side`size;`px`size!`raw`raw;20)]
plan:.kiln.compile[m;::]
.kiln.to(net;`double);
.check.true["near[.kiln.score[plan;large];.kiln.predict[m;large]]"]

/ Many columns, in any order, and many groups.
wide:flip(names:`y,`$"c",/:string til 200)!201 9#1809?1f
m:fitted[mlp 1;`mse;wide;one[`x;1_names]]; plan:.kiln.compile[m;::]
.check.true["near[.kiln.score[plan;{(-201?names)#x}each wide];.kiln.predict[m;wide]]"]
.check.fails[".kiln.score[plan;reverse`c7 _ wide 0]";"score: column `c7 is missing"]
many:([]id:15000#til 5000;px:15000?1f;y:0f)
m:fitted[mlp 1;`mse;many;`x`by`window`epochs!(`px;`id;2;0)]; plan:.kiln.compile[m;::]
.kiln.score[plan;10000#many]; .kiln.forget(plan;2*til 2500);
.check.true["near[.kiln.score[plan;-5000#many];?[5000#10b;0n;-5000#.kiln.predict[m;many]]]"]

/ Positions are added to numbers, as in a vision transformer.
positioned:.kiln.module(`residual;.kiln.seq(`sequential;(`embedpos;3;8)))
.kiln.parm(positioned;first .kiln.parmnames positioned;"e"$1 3 8#til 24);
.check.match[".kiln.score[.kiln.compile[positioned;one[`size;3 8]];5 3 8#1e]";"e"$5 3 8#1+til 24]

/ A bare module with a window
net:network tail; .kiln.evaluate(net;enlist 4#x);
.check.true["near[.kiln.score[.kiln.compile[net;`size`window!3 4]]each x;(3#0Ne),.kiln.evaluate(net;x til[37]+\\:til 4)]"]

plan:.kiln.compile[fitted[mlp 1;`mse;t;windowed];::]; row:t 0
before:.runner.objects[]; before:.runner.objects[]
do[1000;.kiln.score[plan;row];@[.kiln.score[plan];1_row;::]]
.check.match[".runner.objects[]-before";0]
.check.done[]
