/ Prints what seeded programs learn, and the random numbers that come next.
/ They compute in doubles, so that processors and versions of PyTorch agree to many digits.
\l helpers/releases/facts.q
.kiln.dtype`double;

t:ticks[0;150]
later:ticks[150;16]
nextRandom:{[name] fact[name," random";valuesIn .kiln.tensor .kiln.tensor(`randint;1000;4)]}
/ One number for each parameter and buffer, in which every element has a part.
digests:{[net]
  arrays:value .kiln.dict[.kiln.parms net],.kiln.dict .kiln.buffers net;
  {sum x*cos til count x:raze over"f"$(),x}each arrays}

fitAgain:{[name;m;data;options]
  history:.kiln.fit[m;data;(`x`y`epochs`batchsize`quiet!(`px`size;`ret;3;16;1b)),options];
  recorded:`loss`valloss`mae`valmae`rmse`r2`valr2`accuracy`valaccuracy`auc`valauc`lr`rows`skipped`dropped;
  fact[name," history";valuesIn(recorded inter cols history)#history];
  fact[name," weights";valuesIn digests .kiln.module m];
  fact[name," predict";valuesIn .kiln.predict[m;later]];
  nextRandom name;
  m}
fit:{[name;build;loss;optimizer;data;options] .kiln.seed 7; fitAgain[name;modelOf[build[];loss;optimizer];data;options];}

plain:{[] perceptron 1}
dropout:{[] network((`linear;0N;6);`relu;(`drop;.3);(`linear;6;1))}
normalized:{[] network((`linear;0N;4;0b);(`batchnorm1d;4);`tanh;(`linear;4;1))}
chunks:({[start] 30#start _ t};30*til 5)
holed:update px:0n from(update ret:0n from t where 3=i mod 11)where 5=i mod 13

fit["shuffled";plain;`mse;`adamw;t;`x`metrics!(`px`size`sym`side`book;`mae`rmse`r2)]
fit["in order";plain;`huber;`sgd;t;`shuffle`schedule`warmup!(0b;`cosine;.5)]
fit["dropout";dropout;`mse;`adam;t;`validate`metrics!(.2;`mae`r2)]
fit["validation table";dropout;`mse;`adam;t;`time`validate!(`time;later)]
fit["gap of rows";plain;`mse;`adam;t;`by`time`validate`gap!(`sym;`time;.2;3)]
fit["gap without time";plain;`mse;`adam;t;`validate`gap!(.2;5)]
fit["gap of time";plain;`mse;`rmsprop;t;`time`validate`gap!(`time;.25;2D)]
fit["chunks";dropout;`mse;`adam;chunks;`validate`schedule!(.2;`onecycle)]
fit["chunks with a gap";plain;`mse;`adam;chunks;`time`validate`gap!(`time;.2;4)]
fit["chunks with batch norm";normalized;`mse;`sgd;chunks;`batchsize`validate!(8;.2)]
fit["weights";dropout;`mse;`adam;t;`weight`validate`metrics!(`w;.2;`mae)]
fit["weights on classes";{[] perceptron 3};`ce;`adam;t;`y`weight`metrics!`label`w`accuracy]
fit["class weights";{[] perceptron 3};(`ce;1 2 4f);`adam;t;`y`accumulate`validate!(`label;2;.2)]
fit["flag";plain;`bcelogits;`adam;t;`y`validate`metrics!(`up;.3;`accuracy`auc)]
fit["batch norm, one row over";normalized;`mse;`sgd;145#t;`schedule`period!(`step;1)]
fit["lstm";recurrent;`mse;`adam;t;`by`time`window`validate`gap!(`sym;`time;4;.2;2)]
fit["embedding";embedding;`mse;`adamw;t;`x`encode!(`px`sym`time;`px`sym`time!(`change;`index;`timeofday`dayofweek))]
fit["own loss";plain;`mse;`adam;t;`loss`weight!(absoluteError;`w)]
fit["patience";dropout;`mse;`adam;t;`epochs`validate`patience`tolerance`schedule`period!(12;.2;3;.05;`plateau;1)]
{fit["nulls ",string x;plain;`mse;`adam;holed;`by`nulls!(`sym;x)]}each`drop`mean`fill;

/ A column that is constant and stays so, such as the symbol of a table that has only one.
later:update desk:`x,fee:.25,lot:100 from later
constant:update desk:`x,fee:.25,lot:100 from t
fit["constant columns";plain;`mse;`adam;constant;`x`encode!(`px`desk`fee`lot;enlist[`fee]!enlist`raw)]

.kiln.seed 7;
m:modelOf[dropout[];`mse;`adam]
fitAgain["first of three fits";m;t;`validate`epochs!(.2;2)];
fitAgain["second of three fits";m;100#t;`epochs`schedule!(2;`cosine)];
fitAgain["third of three fits";m;100#t;`epochs`resume!(4;1b)];

run:{[name;layers;optimizer;options]
  .kiln.seed 7;
  m:modelOf[network layers;`ce;optimizer];
  .kiln.train(m;(`batchsize`shuffle`metrics!(16;1b;`loss`accuracy)),options);
  .kiln.train(m;t`book;"j"$t`up);
  fact[name," passes";valuesIn({[m;pass] .kiln.run m}[m]each til 3;.kiln.testrun(m;later`book;"j"$later`up))];
  fact[name," weights";valuesIn digests .kiln.module m];
  nextRandom name;}
run["run";((`linear;2;5);`relu;(`drop;.2);(`linear;5;2));`adamw;`clipnorm`accumulate!(.5;2)]
run["run with batch norm";((`linear;2;5;0b);(`batchnorm1d;5);`tanh;(`linear;5;2));`sgd;enlist[`droplast]!enlist 1b]
exit 0
