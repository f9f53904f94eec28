/ Prints how well the plan's scores follow the next return in what zigzag.q stored.
\l kilnscore.q
t:delete date from select from get[`:stored]where date=day
t:update score:.kiln.score[.kiln.load`:trade.plan;t]from t
t:update ret:-1+next[price]%price by sym from t
exec score cor ret from t where not null score+ret
