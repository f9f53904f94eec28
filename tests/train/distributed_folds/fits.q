/ Batches by key and encodings from chunks, on two ranks and on one.
t:update bar:i mod 13 from t
encode:`a`big`w!(`robust`quantile;`withingroup;`log)
options:quiet,`x`y`epochs`encode`scaleby`mincount!(`a`big`w`s;`y;2;encode;`s;30)
options,:`validate`icby`metrics!(t;`s;`rankic`own!(::;{avg abs x-y}))
fitted:{[data;extra]
  m:model[1;plain 1;`ic;(`sgd;.1)];
  (figures .kiln.fit[m;data;options,extra]),"f"$weights m}
encoded:{[data]
  m:model[1;plain 1;`mse;(`sgd;.1)];
  .kiln.fit[m;data;options,`epochs`validate!(0;0)];
  raze .kiln.tensor .kiln.encode[m;t]`inputs}
/ Two ranks take two whole batches in each step.
alone:(fitted[t;`batchby`accumulate!(`bar;2)];encoded t)
.kiln.join[];
.check.true"near[fitted[t;`batchby`accumulate!(`bar;1)];alone 0]"
.check.true"near[encoded({select from t where x=bar mod 3};til 3);alone 1]"
.check.true"same fitted[({select from t where x=bar mod 3};til 3);`batchby`accumulate!(`bar;1)]"
