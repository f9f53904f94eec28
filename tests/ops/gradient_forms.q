/ The forms of gradients, and what it refuses. test_own_functions.py checks its values.
\l helpers/check.q
\l kiln.q
{x set .kiln x}each key(`ktorch 2:(`fns;1))[];

a:tensor(1 2f;`grad); b:tensor(3 4f;`grad); c:tensor(1f;`grad); y:mul(a;b)
.check.fails[".kiln.gradients(y;(a;c);1)";"*input 1 was not used to compute the output"]
.check.fails[".kiln.gradients(y;tensor 1f;1)";"*the input records no gradient*"]
.check.fails[".kiln.gradients(detach y;a;1)";"*the output records no gradient*"]
.check.fails[".kiln.gradients(y;a)";"*needs weights*"]
.check.fails[".kiln.gradients(y;a;1 2 3)";"*must expand to 2, got 3"]

/ None of those has freed the graph.
.check.close["tensor .kiln.gradients(y;a;1 10;`retain)";3 40f]
.check.close["tensor .kiln.gradients((y;Sum a);a;(1 10;2);`retain)";5 42f]
.check.close["tensor .kiln.gradients(Sum mul(y;y);y;::;`retain)";6 16f]
.check.close["vector .kiln.gradients(y;vector(a;b);1)";(3 4f;1 2f)]
.check.fails[".kiln.gradients(y;a;1)";"*second time*"]
.check.close["tensor .kiln.gradients(.kiln.gradients(Abs a;a;1;`create);a;1)";0 0f]

.check.done[]
