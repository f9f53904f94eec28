/ Calls, failed ones too, leave behind neither K objects nor handles.
\l helpers/library.q

inUse:{[] (.runner.objects[];count obj[])}
growth:{[work] work[]; before:inUse[]; before:inUse[]; do[20;work[]]; inUse[]-before}
failing:{[work] {[work;ignored] @[{x[];'"no error"};work;{if[x~"no error";'x]}]}[work]}

network:{[] module seq(`sequential;(`linear;2;3);(`batchnorm1d;3);`relu;(`linear;3;2))}
x:4 2#"e"$til 8

.check.match["growth{return tensor(get`x;`double)}";0 0]
.check.match["growth{Max(3 2#til 6;1)}";0 0]
.check.match["growth{t:tensor 1 2; use[t]add(t;1); free t}";0 0]
.check.match["growth{m:network[]; copy:module state m; free(m;copy)}";0 0]
.check.match["growth{net:network[]; m:model(net;loss`ce;opt(`adamw;net)); run(m;get`x;0 1 0 1); state m; free m}";0 0]
.check.match["growth{help each key help[]}";0 0]
.check.match["growth{v:vector(1 2;tensor 3); @[vector;(v;0 1 5);::]; @[tensor;(v;0 1 5);::]; free v}";0 0]
.check.match["growth failing{tensor(1 2;3 4 5)}";0 0]
.check.match["growth failing{mm(2 3#1e;2 3#1e)}";0 0]
.check.match["growth failing{module seq(`sequential;(`linear;2;3);(`linear;`in`oot!3 4))}";0 0]

/ The measure does see a leak.
kept:()
.check.true["all 0<growth{kept,:enlist tensor 1}"]
.check.done[]
