/ Logs a batch of 100 ticks, and the scores of its first 30.
h(`.u.upd;`trade;value flip 100#get`:trade);
t:30#get`:trade
h(`.u.upd;`signal;(t`time;t`sym;30#day;til 30;"f"$30#get`:old));
