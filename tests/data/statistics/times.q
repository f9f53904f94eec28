/ A model whose outputs are its one input times these.
times:{[factors;loss]
  m:zeroed[1;count factors;loss;0f];
  .kiln.parm(m;`0.weight;enlist each factors);
  m}
