/ Forecasts the temperature at New York's airports six hours ahead, from the past day's weather.
/ Run it with: kiln examples/forecast.q [file.csv]
\l kiln.q
folder:first` vs hsym .z.f
system"l ",1_string` sv folder,`csv.q
file:$[count .z.x;hsym`$.z.x 0;` sv folder,`data`weather.csv]
weather:.csv.read[`time`station`temp`dewpoint`pressure`wind!"PSFFFF";file]

/ A station has a row every three hours, so the target is the rise in temperature two rows on.
withRise:{update rise:next[next temp]-temp by station from x}

.kiln.seed 1
net:.kiln.module .kiln.seq(`sequential;`flatten;(`linear;0N;64);`relu;(`linear;64;1))
m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`adamw;net))

/ Train on January to October. An input is a station's last 8 rows, with nulls filled forward.
options:`x`y`by`time`window`nulls`epochs`encode!
  (cols weather;`rise;`station;`time;8;`fill;6;enlist[`time]!enlist`timeofday)
.kiln.fit[m;withRise select from weather where time<2013.11.01;options];

/ Score November and December, beside the forecast that the temperature stays at its last value.
scored:withRise update forecast:.kiln.predict[m;weather] from weather
-1"\nMean absolute error on held-out dates, in degrees Celsius:";
show select network:avg abs rise-forecast,lastvalue:avg abs rise by station from scored
  where time>=2013.11.01,not null rise-forecast
exit 0
