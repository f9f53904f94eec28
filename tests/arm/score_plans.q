/ Goes on with the plans that save_plans.q left in the folder given.
\l helpers/check.q
\l kilnscore.q
file:{[name] hsym`$.z.x[0],"/",name}
error:{[name]
  expected:get file name,".scores";
  max 1f^abs[expected-.kiln.score[.kiln.load file name,".plan";get file"rows"]]%1+abs expected}
.check.true"1e-5>error\"float\""
/ A sum that rounds another way can move a narrow input by one whole level.
.check.true"1e-3>error\"bfloat16\""
.check.true"1e-3>error\"int8\""
.check.done[]
