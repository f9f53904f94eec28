/ A table and small models, the same on every rank.
system"S 1"
n:101
t:([]a:n?1f;big:1000000000000000000+n?1000;s:n?`u`v`w;w:1+n?1f)
t:update y:a+(s=`u)+n?1f,yes:.5<a*n?2f from t
model:{[seed;layers;loss;rule]
  .kiln.seed seed;
  net:.kiln.module .kiln.seq`sequential,layers;
  .kiln.model(net;.kiln.loss loss;.kiln.opt(rule 0;net),1_rule)}
plain:{((`linear;0N;8);`tanh;(`linear;8;x))}
weights:{raze raze each value .kiln.dict .kiln.parms x}
near:{$[count[x]=count y;all(not null x+y)&(abs x-y)<=1e-5*1|abs y;0b]}
figures:{"f"$raze value flip delete seconds from x}
quiet:enlist[`quiet]!enlist 1b
same:{1=count distinct .kiln.allgather x}
