/ Joins, and defines a fit that keeps a checkpoint.
.kiln.join[];
layers:((`linear;0N;8);(`batchnorm1d;8);(`drop;.2);(`linear;8;1))
fitted:{[more]
  m:model[me;layers;`mse;(`adam;.01)];
  history:.kiln.fit[m;t;quiet,(`x`y`epochs`validate!(`a`s;`y;5;.2)),more];
  figures[history],weights m}
resuming:`checkpoint`resume!(`$":rank",string me;1b)
