/ The rows that the tests of the C library score. `fitted` saves a plan, and prints its model's
/ predictions.
\P 12
t:([]time:"p"$1000000000000000000+1000000000*til 12;sym:12#`a`b;px:"f"$til 12)
fitted:{[file;t;loss;outputs]
  net:.kiln.module .kiln.seq(`sequential;`flatten;(`linear;0N;outputs));
  m:.kiln.model(net;.kiln.loss loss;.kiln.opt(`sgd;net;.1));
  .kiln.fit[m;t;`x`y`by`time`window`quiet!(`px`sym;`y;`sym;`time;2;1b)];
  .kiln.save[file;.kiln.compile[m;::]];
  -1 string .kiln.predict[m;t];}
