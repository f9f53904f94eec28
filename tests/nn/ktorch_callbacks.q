/ Modules whose forward calculation is a q function.
\l helpers/library.q

.check.match["callbacks[]";flip`fn`in`out!(
  ("{[m;x]}";"{[m;x;y]}";"{[m;x;y;z]}");(`tensor;2#`tensor;3#`tensor);3#`tensor)]

calling:{module enlist(`callback;x)}
double:{[m;x] mul(x;2)}
.check.match["evaluate(module`callback`cb`double;1 2e)";2 4e]
.check.match["evaluate(module enlist(`callback;\"{[m;x;y;z] z}\";3#`tensor);1 2;3 4;5 6)";5 6]
.check.match["evaluate(module state module seq(`sequential;`callback`a`double;`callback`b`double);1 2e)";4 8e]
.check.fails["module`callback`double";"module: callback: fn (*after the module's name*) is missing*"]
.check.fails["evaluate(calling\"{y}\";1 2;3 4)";"evaluate: this callback takes 1 input, got 2"]

/ A lambda is reported as itself, and keeps the namespace that it was written in.
factor:2
atroot:{[m;x] mul(x;factor)}
.inner.mul:mul
\d .inner
factor:3
scale:{[m;x] mul(x;factor)}
\d .
.check.match["evaluate(calling{[m;x] mul(x;5)};1 2e)";5 10e]
.check.match["evaluate(module enlist(`callback;`both;{[m;x;y] add(x;y)};2#`tensor);1 2;3 4)";4 6]
.check.match["options[calling atroot]`fn";atroot]
.check.match["evaluate(module state module seq(`sequential;(`callback;atroot);(`callback;.inner.scale));1 2e)";6 12e]
.check.match["evaluate(clone calling .inner.scale;1 2e)";3 6e]
.check.fails["calling{[k;m;x] x}[1]";"module: callback: fn must be a lambda, *got a function"]

/ kforward runs in the modes of the call that reached the callback.
m:module((`callback;"{kforward(x;`d;y)}");enlist(`drop;`d;1.))
x:tensor(1 2e;`grad)
.check.match["(tensor forward(m;x);evaluate(m;x))";(0 0e;1 2e)]
.check.match["gradflag each(forward(m;x);nforward(m;x))";10b]

/ No handle is left behind, however the callback ends.
raising:calling"{[m;x] '\"oops\"}"
plain:calling"{[m;x] 1 2}"
endless:calling"{kforward(x;y)}"
live:count obj[]
.check.match["evaluate(m;1 2e)";1 2e]
.check.fails["evaluate(raising;1e)";"evaluate: callback: oops"]
.check.fails["evaluate(plain;1e)";"evaluate: the result of a callback must be a tensor, got a list of 2 longs"]
.check.fails["evaluate(endless;1e)";"evaluate: callback: kforward: *callbacks nest past the limit of 32"]
.check.match["count obj[]";live]
.check.fails["evaluate(module`callback`cb`missing;1e)";"evaluate: callback: missing"]
.check.fails["evaluate(calling\"{free y;y}\";1e)";"stale pointer"]

/ A callback may free or extend the tree that is running it.
m:module seq(`sequential;(`callback;"{free m;mul(y;3)}");`callback`b`double)
.check.match["evaluate(m;1e)";6e]
grow:{[self;x] module(m;1;`callback``grow); add(x;1)}
m:module seq(`sequential;`callback``grow)
.check.match["{evaluate(m;x)}each 0 0e";1 2e]
.check.done[]
