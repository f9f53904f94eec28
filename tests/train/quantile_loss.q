/ With quantileloss as the model's loss, fit finds the quantiles.
\l helpers/check.q
\l kiln.q

.kiln.seed 1;
t:update y:100+(10*x)+20*4000?1f from([]x:4000?1f)
fitted:{[levels]
  net:.kiln.module enlist(`linear;1;count levels);
  m:.kiln.model(net;.kiln.loss(`quantileloss;levels);.kiln.opt(`adam;net;.02));
  .kiln.fit[m;t;`epochs`batchsize`quiet!(30;200;1b)];
  m}
.check.true".02>abs .9-avg t[`y]<.kiln.predict[fitted .9;t]"
.check.match[".02>abs .1 .9-avg each t[`y]</:value flip .kiln.predict[fitted .1 .9;t]";11b]

.check.done[]
