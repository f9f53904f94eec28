/ A nested list that get has read has type 77h, and serves wherever a general list does.
\l helpers/check.q
\l kiln.q
is:.check.match;fails:.check.fails

folder:first system"mktemp -d"
mapped:{[list] get(hsym`$folder,"/list")set list}
matrix:3 2#1 2 3 4 5 6e
x:mapped matrix
is["type x";77h]

is[".kiln.tensor .kiln.tensor x";matrix]
is[".kiln.tensor .kiln.tensor(x;`long)";"j"$matrix]
is[".kiln.tensor .kiln.tensor(x;x)";(matrix;matrix)]
is[".kiln.tensor .kiln.tensor mapped 2 3 2#til 12";2 3 2#til 12]
is["(.kiln.Sum x;.kiln.add(x;x);.kiln.aten(`neg;x);.kiln.cat(x;x))";(21e;matrix+matrix;neg matrix;matrix,matrix)]
is[".kiln.add mapped(1 2;10)";11 12]
is[".kiln.vector .kiln.vector mapped(1 2;3 4 5e)";(1 2;3 4 5e)]
is[".kiln.dict .kiln.dict`a`b!mapped(1 2;3 4 5e)";`a`b!(1 2;3 4 5e)]
is[".kiln.resolve x";matrix]
fails[".kiln.tensor mapped(1 2;3 4 5)";"tensor: * must be rectangular*"]
fails[".kiln.seed x";"seed: *a list of 3 items*"]

definition:.kiln.seq(`sequential;(`linear;2;4);`tanh;(`linear;4;1))
seeded:{[source] .kiln.seed 1; .kiln.module source}
net:seeded definition
expected:.kiln.evaluate(net;matrix)
is[".kiln.evaluate(net;x)";expected]
is[".kiln.evaluate(seeded mapped definition;x)";expected]
is["saved:.kiln.state net; .kiln.evaluate(.kiln.module@[saved;`parms;mapped];x)";expected]
.check.close[".kiln.score[.kiln.compile[net;mapped(`size;2)];x]";expected]

model:{[] net:seeded definition; .kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.01))}
trained:{[inputs;targets] .kiln.run(m:model[];inputs;targets); .kiln.evaluate(m;matrix)}
is["trained[x;mapped 3 1#1e]";trained[matrix;3 1#1e]]

.kiln.fit[m:model[];([]a:x;y:1 2 3e);`epochs`quiet!(1;1b)];
plan:.kiln.compile[m;::]
is[".kiln.predict[m;([]a:x)]";.kiln.predict[m;([]a:matrix)]]
is[".kiln.score[plan;mapped enlist each matrix]";.kiln.score[plan;([]a:matrix)]]

before:.runner.objects[]; before:.runner.objects[]
do[10;.kiln.tensor mapped matrix;@[.kiln.tensor;mapped(1 2;`a);::]]
is[".runner.objects[]-before";0]

system"rm -r ",folder;
.check.done[]
