/ Which training rows the option gap leaves out.
\l helpers/check.q
\l kiln.q
\l helpers/tables/models.q

/ The target is the row's number, so the loss can note each row that it is trained on.
noteRows:{[output;target] if[.kiln.gradflag output;trained,:"j"$raze .kiln.tensor target]; .kiln.mse(output;target)}
leftOut:{[rows;data;opts]
  trained::0#0;
  fit[regression`sgd,0f;data;(`x`y`encode`loss`epochs!(`a;`id;enlist[`id]!enlist`raw;noteRows;1)),opts];
  rows[`id]except trained}
/ The same from a table, and from chunks that are shorter than the gap.
purged:{[t;opts]
  whole:leftOut[t;t;opts];
  if[not whole~leftOut[t;inChunks[2;t];opts];'"the chunks differ"];
  whole}
timed:{[validation;gap] `time`validate`gap!(`time;validation;gap)}

t:update id:i from 60#ticks
outer:select from t where not id within 20 39
middle:select from t where id within 20 39
{[gap]
  .check.match["purged[outer;timed[middle;",gap,"]]";17 18 19];
  .check.match["purged[t;timed[middle;",gap,"]]";17+til 23];
  .check.match["purged[t;timed[-10#t;",gap,"]]";47+til 13];
  .check.match["purged[10_t;timed[10#t;",gap,"]]";0#0];
  .check.match["purged[t except t 10 11 40 41;timed[t 10 11 40 41;",gap,"]]";7 8 9 37 38 39];
  .check.match["purged[t;timed[.5;",gap,"]]";27+til 33];
  .check.match["purged[update\"t\"$time from outer;timed[update\"t\"$time from middle;",gap,"]]";17 18 19];
  .check.fails["purged[t;timed[t;",gap,"]]";"*gap leave none*"];
  .check.fails["purged[outer;timed[update\"t\"$time from middle;",gap,"]]";"*gap compares times*holds timestamps*times"]
  }each("3";"0D00:00:03");
.check.match["purged[t;timed[update time+1D from t;0D00:01]]";0#0]
.check.match["purged[t;timed[middle;0D00]]";20+til 20]
.check.match["purged[t;timed[middle;0]]";0#0]
.check.match["leftOut[outer;@[inChunks[2;outer];1;reverse];timed[middle;3]]";17 18 19]

/ A count is of each group's rows. The rare group's last are several chunks back.
grouped:update sym:?[id in 1 3 5 45;`rare;`usual]from t
byGroup:{[opts] opts,option[`by;`sym]}
.check.match["purged[grouped where not t[`id]within 20 39;byGroup timed[grouped 20+til 20;2]]";3 5 18 19]
.check.match["purged[40#grouped;byGroup`validate`gap!(-20#grouped;2)]";3 5 38 39]

/ Times of day start again in each day's rows, and the gap is at the end of the last day.
days:update id:i,date:raze 60#'2024.01.02+til 3 from raze 3#enlist update"n"$time from t
day:({[d] select from days where date=d};distinct days`date)
{[gap]
  .check.match["leftOut[120#days;day;timed[.3;",gap,"]]";117 118 119];
  .check.match["leftOut[60#days;60#days;timed[-60#days;",gap,"]]";57 58 59]
  }each("3";"0D00:00:03");
.check.done[]
