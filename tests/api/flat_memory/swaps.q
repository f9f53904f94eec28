/ A saved plan that holds too few groups, and batches with a bad row each.
\d .kiln
.kiln.save[`:plan;compile[m;`columns`bad`maxgroups`drift!(trade;`skip;500;1b)]];
plan:.kiln.load`:plan; syms:`$"s",/:string til 1000;
batches:{value flip update sym:100?syms,px:px%til 100 from 100#trade}each til 100;
