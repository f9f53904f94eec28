/ Each case is run alone and then in the world, where only rank 0 has the same seed.
fitted:{[outputs;loss;rule;data;options;seed]
  m:model[seed;plain outputs;loss;rule];
  history:.kiln.fit[m;data;quiet,(`x`y`epochs`batchsize!(`a`big`s;`y;3;16)),options];
  figures[history],weights m}
ran:{[loss;rule;options;seed]
  m:model[seed;plain 3;loss;rule];
  .kiln.train(m;(`batchsize`shuffle`metrics!(10;1b;`loss`accuracy`batchloss`output)),options);
  .kiln.train(m;"e"$flip t`a`w;`u`v`w?t`s);
  metrics:{.kiln.run y}[;m]each til 2;
  ("f"$(raze/)metrics),weights m}
sgd:(`sgd;.1;.9)
cases:()!()
cases[`uneven]:fitted[1;`mse;sgd;t;`validate`metrics`weight!(.2;`mae`r2;`w)]
cases[`empty]:fitted[1;`mse;(`sgd;.01);t;`batchsize`epochs!1 1]
cases[`auc]:fitted[1;`bcelogits;(`adam;.01);t;`y`validate`metrics`batchsize!(`yes;.3;`auc`accuracy;25)]
cases[`sums]:fitted[1;(`mse;`sum);(`sgd;.005);t;`accumulate`schedule!(3;`cosine)]
cases[`patience]:fitted[1;`mse;sgd;t;`epochs`validate`patience`tolerance`schedule`period!(9;.2;3;1f;`plateau;1)]
cases[`lbfgs]:fitted[1;`mse;(`lbfgs;.1;2);t;`batchsize`epochs!101 2]
cases[`run]:ran[`ce;sgd;()!()]
cases[`classweights]:ran[(`ce;1 5 0e);sgd;`metrics`accumulate`clipnorm!(`loss;2;.5)]
cases[`hidden]:{[seed]
  .kiln.seed seed;
  net:.kiln.module enlist(`gru;1;2;enlist[`batchfirst]!enlist 1b);
  m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.1));
  .kiln.train(m;`batchsize`hidden!(3;1b));
  loss:.kiln.run(m;"e"$9 4 1#t`a;"e"$9 4 2#t`w);
  loss,weights m}
cases[`runempty]:ran[`ce;(`sgd;.01);`batchsize`droplast!(1;1b)]
alone:cases@\:1
.kiln.join[];
{.check.true"near[cases[`",x,"]1+me;alone`",x,"]"}each string key cases;
