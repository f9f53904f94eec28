/ Scores a table's ticks with a network that was trained in Python.
/ Run it with: python examples/train.py FOLDER && kiln examples/imported.q FOLDER
\l kiln.q
if[1<>count .z.x;-2"give the folder that train.py wrote to";exit 1]
trained:hsym`$.z.x 0
folder:first` vs hsym .z.f
system"l ",1_string` sv folder,`csv.q
weather:.csv.read[`time`station`temp`dewpoint`pressure`wind!"PSFFFF";` sv folder,`data`weather.csv]
scaler:.csv.read[`column`mean`deviation!"SFF";` sv trained,`scaler.csv]

/ The network knows nothing of tables. Say how Python made its inputs.
options:`x`mean`deviation!scaler`column`mean`deviation
options,:`by`time`window`nulls!(`station;`time;8;`fill)
m:.kiln.bind[.kiln.load` sv trained,`forecast.pt2;options]
plan:.kiln.compile[m;::]
show .kiln.explain plan

/ A tick is one row. The plan keeps the rest of each station's window.
start:.z.p
forecasts:.kiln.score[plan]each weather
-1"\nMicroseconds a tick: ",.Q.f[2]1e-3*("j"$.z.p-start)%count weather;

scored:update rise:next[next temp]-temp by station from update forecast:forecasts from weather
error:exec avg abs rise-forecast from scored where time>=2013.11.01
-1"Mean absolute error on held-out dates: ",.Q.f[5]error;
exit 0
