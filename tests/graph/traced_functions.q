/ What a traced function leaves to q and to libtorch, and what cannot be traced.
\l helpers/check.q
\l kiln.q
\l helpers/plans.q
\l helpers/tracing.q
.kiln.seed 1;

/ A traced plan calls no q.
calls:0
forward:{[m;x] calls+:1; op(`mul;x;op(`sigmoid;op(`add;x;1)))}
net:traced[]
plan:.kiln.compile[net;tracing,enlist[`size]!enlist 2]
calls:0
.check.true"close[1e-6;.kiln.score[plan;-1 0e];-.5 0]"
.check.match["calls";0]
.check.match[".kiln.explain[plan]`operation";enlist`$"add+sigmoid+mul"]
.check.match["stepsOf[2;()!()]`engine";enlist`aten]

/ An operator with no rule alone runs in libtorch.
forward:{[m;x] op(`tanh;op(`atan2;op(`exp;x);row))}
row:randn 3
net:traced[]
.check.true"agrees[net;inputs[3;23];3;tracing;1e-5]"
.check.match["`aten=stepsOf[3;tracing]`engine";010b]

/ What cannot be recorded is refused by name.
total:.kiln.tensor 0e
refused:{[function;reason]
  forward::function;
  net::traced[];
  .check.fails["stepsOf[2;tracing]";"compile: *",reason]}
refused[{[m;x] $[0<sum raze .kiln.tensor x;x;op(`neg;x)]};"`forward*reads values back"]
refused[{[m;x] .kiln.add(x;op(`item;op(`sum;op(`mul;x;0))))};"`forward*reads values back"]
refused[{[m;x] op(`add_;total;0); x};"`forward*writes to a tensor that outlasts the call"]
refused[{[m;x] op(`add;x;op(`mul;op(`rand_like;x);1e-9))};"*draws random numbers"]

.check.done[]
