/ One rank of the distributed benchmark. Rank 0 prints the seconds of the fastest epoch.
\l kiln.q
place:.kiln.join[]
sizes:`rows`width`batch`epochs!"J"$.z.x
width:sizes`width
hidden:((`linear;width;width);`relu)
net:.kiln.module .kiln.seq(enlist`sequential),hidden,hidden,hidden,enlist(`linear;width;1)
m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.01))
.kiln.train(m;`batchsize;sizes`batch);
.kiln.seed 0;
.kiln.train(m;.kiln.tensor(`randn;sizes`rows`width);.kiln.tensor(`randn;sizes[`rows],1));

epoch:{[ignored]
  .kiln.barrier[];
  start:.z.p;
  .kiln.run m;
  1e-9*"j"$.z.p-start}

seconds:min epoch each til sizes`epochs
if[0=place`rank;-1 string seconds]
exit 0
