/ A model for table.q, and the options to fit it with.
layers:(`flatten;(`linear;0N;8);(`batchnorm1d;8);`relu;(`drop;.2);(`linear;8;1))
net:.kiln.module .kiln.seq`sequential,layers
m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`adamw;net;.1))
options:`by`time`window`validate`gap`metrics`x!(`s;`time;3;.2;0D02;`mae;`a`s)
