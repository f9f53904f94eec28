/ A plan with a window, which predicts 300 numbers for each row.
m:new[.kiln.module .kiln.seq(`sequential;`flatten;(`linear;2;300));`mse]
.kiln.fit[m;([]a:9?1f;y:9 300#2700?1f);options,enlist[`window]!enlist 2];
plan:.kiln.compile[m;::]; rows:([]a:40000?1f)
