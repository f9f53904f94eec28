/ prepare: any interleaving of groups, failures and forgetting gives what predict gives.
\l helpers/check.q
\l kiln.q
seed:1^"J"$getenv`KILN_SEED
.kiln.seed seed; system"S ",string seed;

network:{[layers] .kiln.module .kiln.seq`sequential,layers}
near:{[x;y] x:"f"$(raze/)x,(); y:"f"$(raze/)y,(); $[null[x]~null y;all 1e-4>=0^abs[x-y]%1+abs y;0b]}
one:{[name;item] enlist[name]!enlist item}
batchfirst:one[`batchfirst;1b]
turn:(`transpose;1;2)
head:(`laststep;(`linear;0N;1))

n:500
t:([]time:2024.01.01D+0D00:07*til n;sym:n?`a`b`c`d;px:100+sums -.5+n?1f;size:n?1000;side:n?`B`S)
t:update y:px+n?1f from t
fitted:{[layers;opts]
  net:network layers;
  m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`adam;net;.01));
  .kiln.fit[m;t;(`x`y`by`time`window`epochs`quiet!(`px`size`side;`y;`sym;`time;7;1;1b)),opts];
  m}

/ Before each piece of the table, one of these happens. `era` counts how often a group was forgotten.
spoilt:{[rows] update time:0Np from rows where i=count[rows]-1}
refused:{[rows] if[not 10h=type@[.kiln.score plan;rows;::];'"a bad row was scored"]}
events:(
  {[rows]};
  {[rows] .kiln.prepare plan};
  {[rows] .kiln.prepare plan};
  {[rows] .kiln.prepare(plan;"n"$first 1?3000)};
  {[rows] refused spoilt 1#rows};
  {[rows] refused spoilt update size:3*size from 2#rows};
  {[rows] refused spoilt update size:3*size from 90#update time:max time from rows;.kiln.prepare plan};
  {[rows] if[0=first 1?4;.kiln.forget(plan;gone:first rows`sym);era[gone]+:1]})
interleaved:{[m;opts;data]
  plan::.kiln.compile[m;opts];
  era::`a`b`c`d!4#0;
  pieces:(asc distinct 0,200?count data)_data;
  scored:raze{[rows]
    events[first 1?count events]rows;
    update sym:`$string[sym],'string era sym,score:.kiln.score[plan;rows] from rows}each pieces;
  / A plan that is never prepared stands for predict where the options change the result.
  near[scored`score;$[opts~(::);.kiln.predict[m;scored];.kiln.score[.kiln.compile[m;opts];scored]]]}

lstm:enlist[(`lstm;0N;19;`layers`batchfirst!(2;1b))],head
networks:(
  lstm;
  ((`gru;0N;6;batchfirst);(`selfattention;6;2);(`mean;1);(`linear;0N;1));
  (`flatten;(`linear;0N;300);`relu;(`linear;0N;1));
  (turn;(`conv1d;0N;5;3;1;1);`relu;(`causalconv1d;5;5;3;4);turn;(`rnn;0N;4;batchfirst)),head;
  ((`linear;0N;8);`positions;(`encoderlayer;8;2;11;batchfirst)),head)
{[layers] m::fitted[layers;()!()]; .check.true["interleaved[m;::;t]"]}each networks;
m:fitted[lstm;`nulls`encode!(`drop;one[`px;`change])]
.check.true["interleaved[m;::;update px:0n from t where 0=i mod 13]"]
m:fitted[lstm;()!()]
.check.true["interleaved[m;one[`carry;1b];t]"]
.check.true["interleaved[m;`carry`weights!(1b;`int8);t]"]
.check.true["interleaved[m;one[`weights;`bfloat16];t]"]

/ What it gives, and its budget
plan:.kiln.compile[m;::]
.check.match[".kiln.prepare plan";0]
.kiln.score[plan;100#t];
.check.match[".kiln.prepare(plan;0D)";4]
.check.match[".kiln.forget(plan;`b); .kiln.prepare(plan;0D)";3]
.check.match[".kiln.prepare(plan;0D01)";0]
.check.match[".kiln.score[plan;t 100]; .kiln.prepare(plan;00:00:00.000)";1]
.check.match[".kiln.forget plan; .kiln.prepare(plan;0D)";0]
.check.fails[".kiln.prepare(plan;5)";"prepare: the budget must be a timespan of 0 or more*"]
.check.fails[".kiln.prepare(plan;neg 0D01)";"prepare: the budget must be*"]
.check.fails[".kiln.prepare(plan;0Nn)";"prepare: the budget must be*"]
.check.fails[".kiln.prepare m";"prepare: the first argument must be a plan*"]
.check.match["asc distinct .kiln.explain[plan]`phase";`s#`answer`both`prepare]
plain:.kiln.compile[network enlist(`linear;3;1);one[`size;3]]
.check.match["(.kiln.prepare plain;.kiln.explain[plain]`phase)";(0;enlist`answer)]

/ A step that fails, after others have run, leaves the window as it was.
net:network((`embed;9;4);(`flatten;2);(`lstm;0N;5;batchfirst);(`callback;`check;`check);`laststep)
check:{[m;x] if[failing;'"not now"]; x}
failing:0b
x:30 2#60?9
expected:.kiln.evaluate(net;x til[26]+\:til 5)
plan:.kiln.compile[net;`size`window!2 5]
afterFailures:{[row]
  if[first 1?0b;.kiln.prepare plan];
  refused 0 9;
  failing::1b; refused each(8-row;(8-row;row;row)); failing::0b;
  if[first 1?0b;.kiln.prepare plan];
  .kiln.score[plan;row]}
.check.true["near[4_afterFailures each x;expected]"]

/ A fixed token before the window is looked up with the rest.
net:.kiln.module .kiln.seq(`sequential;(`pad;0 0 1 0;3);(`embed;9;4);(`flatten;2);(`gru;8;5;batchfirst);`laststep)
plan:.kiln.compile[net;`size`window!2 5]
.check.true["near[4_{.kiln.prepare plan;.kiln.score[plan;x]}each x;.kiln.evaluate(net;x til[26]+\\:til 5)]"]
.check.true["`prepare in exec phase from .kiln.explain plan where operation=`gru"]

/ A null spoils the windows that hold it, and no later one.
net:network((`gru;3;5;batchfirst);`laststep)
x:@["e"$30 3#90?1f;11;:;0N 1 1e]
plan:.kiln.compile[net;`size`window!3 5]
.check.true["near[4_{.kiln.prepare plan;.kiln.score[plan;x]}each x;.kiln.evaluate(net;x til[26]+\\:til 5)]"]

.check.done[]
