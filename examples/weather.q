/ Shared by forecast.q and replay.q: reads the table `weather`, from the file given on the command
/ line if there is one, and defines `forecaster`, which fits layers to the temperature six hours ahead.
\l kiln.q
folder:first` vs hsym .z.f
system"l ",1_string` sv folder,`csv.q
file:$[count .z.x;hsym`$.z.x 0;` sv folder,`data`weather.csv]
weather:.csv.read[`time`station`temp`dewpoint`pressure`wind!"PSFFFF";file]

/ A station has a row every three hours, so the target is the rise in temperature two rows on.
withRise:{update rise:next[next temp]-temp by station from x}

/ Train on January to October. An input is a station's last 8 rows, with nulls filled forward.
options:`x`y`by`time`window`nulls`epochs`encode!
  (cols weather;`rise;`station;`time;8;`fill;6;enlist[`time]!enlist`timeofday)
forecaster:{[layers]
  .kiln.seed 1;
  net:.kiln.module .kiln.seq`sequential,layers;
  m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`adamw;net));
  .kiln.fit[m;withRise select from weather where time<2013.11.01;options];
  m}
