/ Trains as the caller did in PyTorch, whose outputs are in `expected`.
.kiln.join[];
.kiln.seed 1+me
net:.kiln.module .kiln.seq(`sequential;(`linear;2;1100);(`linear;1100;1100);(`linear;1100;1))
.kiln.freeze(net;`0.weight)
unused:.kiln.tensor(1 2e;`grad)
optimizer:.kiln.opt(`sgd;net;`lr`decay!.001 .5)
.kiln.opt(optimizer;0;unused)
m:.kiln.model(net;.kiln.loss`mse;optimizer)
.kiln.train(m;`batchsize;3)
x:"e"$7 2#til[14]%14
.kiln.run(m;x;"e"$7 1#til[7]%7)
.check.true"near[raze .kiln.evaluate(net;x);expected]"
.check.match[".kiln.tensor unused";1 2e]
