/ Trains an LSTM on a table, replays it tick by tick through a plan, and prints the latencies.
/ Run it with: kiln examples/replay.q [file.csv]
system"l ",1_string` sv first[` vs hsym .z.f],`weather.q
m:forecaster((`lstm;0N;64;`layers`batchfirst!(2;1b));`laststep;(`linear;64;1))

plan:.kiln.compile[m;::]
-1"\nThe plan:";
show .kiln.explain plan

/ A tick is one row, as a dictionary. The plan keeps the rest of each station's window.
onTick:{[tick]
  start:.z.p;
  forecast:.kiln.score[plan;tick];
  answered:.z.p;          / a subscriber would publish the forecast here
  .kiln.prepare plan;     / all that the station's next tick can do without its row
  (forecast;answered-start;.z.p-start)}
results:onTick each weather
forecasts:results[;0]
micros:asc 1e-3*"j"$results[;1]
wholeMicros:asc 1e-3*"j"$results[;2]

/ Both are null until a station's window has filled.
expected:.kiln.predict[m;weather]
difference:max abs forecasts-expected
if[(difference>1e-3)|not null[forecasts]~null expected;'"the plan and predict disagree"];
-1"\n",string[count weather]," ticks, within ",string[difference]," degrees of predict";

-1"\nMicroseconds to the answer, and for the whole tick:";
percentile:{[sorted;percent] sorted -1+ceiling count[sorted]*percent%100}
percents:50 90 99 99.9 100
show([percentile:`p50`p90`p99`p999`max]answer:percentile[micros;percents];whole:percentile[wholeMicros;percents])

/ The answers in ten equal bins up to the 99th percentile, and one for the rest.
edges:first[micros]+(percentile[micros;99]-first micros)*til[11]%10
counts:sum each til[11]=\:edges bin micros
bars:(ceiling 50*counts%max counts)#\:"#"
-1"\n    from  ticks";
-1(-8$.Q.f[2]each edges),'(-7$string counts),'" ",'bars;
exit 0
