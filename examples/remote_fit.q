/ Trains on a historical database one day at a time, and saves a plan for subscriber.q.
/ Usage: kiln remote_fit.q -database host:port [-plan trade.plan] [-days 20] [-epochs 5]
/ The database has a table of time, sym, price and size, and defines these two functions:
/   days:{[] date}
/   day:{[d] select from trade where date=d}
\l kiln.q
settings:.Q.def[`database`plan`days`epochs!(`;`trade.plan;20;5)].Q.opt .z.x
if[not":"in string settings`database;-2"give -database as host:port";exit 1];
h:hopen(`$":",string settings`database;5000)

dates:neg[settings`days]sublist h"days[]"
if[2>count dates;-2"it takes two days at least, since the last are held out";exit 1];

/ The tickerplant's columns: a partitioned table gains date, and has sym before time.
ticksOf:{[d] `time`sym xcols delete date from h(`day;d)}
/ fit calls this for each day in each epoch, and holds one day at a time. No window spans two days,
/ which is also so in the subscriber.
chunk:{[d] update ret:-1+next[price]%price by sym from ticksOf d}

net:.kiln.module .kiln.seq(`sequential;`flatten;(`linear;0N;32);`relu;(`linear;32;1))
m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`adamw;net))
roles:`x`y`by`time`window`encode!(`price`size;`ret;`sym;`time;8;`price`size!`logreturn`log)
.kiln.fit[m;(chunk;dates);roles,`nulls`validate`epochs!(`drop;.25;settings`epochs)];

plan:.kiln.compile[m;`columns`bad`drift!(0#ticksOf last dates;`skip;1b)]
.kiln.save[hsym settings`plan;plan];
-1"saved ",string[settings`plan],", from ",string[count dates]," days";
exit 0
