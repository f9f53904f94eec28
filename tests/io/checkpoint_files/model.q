/ Saves a small model, after one step, as `:good.
n:.kiln.module .kiln.seq(`sequential;(`linear;2;2);(`batchnorm1d;2));
m:.kiln.model(n;.kiln.loss(`ce;1 2e);.kiln.opt(`adam;n));
.kiln.run(m;(1 2e;3 5e);0 1); .kiln.save[`:good;m];
