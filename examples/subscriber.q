/ Scores a tickerplant's ticks with a saved plan, and publishes one score for each tick.
/ It runs on kdb+ (give it a port with -p) and on the runner. docs/serving.md describes it.
/ Usage: kiln subscriber.q -tickerplant host:port -plan file [-ticks trade] [-scores signal]
/                          [-poll 0D00:00:01] [-budget 0D00:00:00.0001] [-lookback 4]
\l kilnscore.q
defaults:`tickerplant`plan`ticks`scores`poll`budget`lookback!(`;`;`trade;`signal;0D00:00:01;0D00:00:00.0001;4)
settings:.Q.def[defaults].Q.opt .z.x

say:{[text] -1"subscriber: ",text;}
warn:{[text] -2"subscriber: ",text;}
quit:{[text] warn text;exit 1}
if[count unknown:key[.Q.opt .z.x]except key[defaults],`$'.Q.a,.Q.A;quit"there is no option -",string first unknown];
if[count lacking:where null each key[defaults]#settings;quit"give a valid -",string first lacking];
if[not":"in string settings`tickerplant;quit"give -tickerplant as host:port"];

address:`$":",string settings`tickerplant
planFile:hsym settings`plan
beside:{[suffix] `$string[planFile],".",suffix}
liveFile:beside"live"     / the last plan that was accepted, for a restart while planFile is unusable
exists:{[file] not()~key file}

h:0Ni       / the tickerplant, while connected
day:0Nd     / the tickerplant's date
seen:0      / how many of that day's ticks the plan has had
sent:0      / how many of them had been scored before this connection

/ Plans

readPlan:{[file]
  new:.kiln.load file;
  names:.kiln.columns new;
  if[not count names;'"it was not compiled with the option `columns"];
  if[not names~cols schema;'"the tickerplant has ",.Q.s1[cols schema],", but the plan has ",.Q.s1 names];
  / This also fails if a column is of the wrong type.
  if[not type[.kiln.peek[new;schema]]within 1 9h;'"it must give one number for each tick"];
  .kiln.forget new;
  new}

/ Whether planFile has changed to a usable plan, which is then in liveFile too.
/ The bytes are compared, since a retrained plan has the same size and q cannot read a file's time.
planBytes:(::)
acceptPlan:{[]
  bytes:@[read1;planFile;`unreadable];
  if[bytes~planBytes;:0b];
  planBytes::bytes;
  @[{[file] .kiln.save[liveFile;readPlan file];1b};planFile;{[error] warn"cannot use ",string[planFile],": ",error;0b}]}

/ Ticks

/ The tickerplant publishes tables, and logs lists of columns or of atoms.
columnsOf:{[x] $[98h=type x;value flip x;0>type first x;enlist each x;x]}

/ A call that fails changes nothing, so its rows are tried singly. A tick's score then does not
/ depend on its batch, which may differ between the live feed and the log.
scoreSingly:{[columns;error]
  warn"some ticks score null: ",error;
  @[{[row] "f"$.kiln.score[plan;row]};;0n]each flip columns}

/ A score carries its tick's day and row number, by which recovery finds the ticks that have none.
onTicks:{[table;x]
  if[not table=settings`ticks;:()];
  columns:columnsOf x;
  n:count first columns;
  start:seen;
  seen::start+n;
  scores:"f"$@[.kiln.score plan;columns;scoreSingly columns];
  if[seen<=sent|start;:()];     / no tick here lacks a score
  result:(columns 0;n#columns 1;n#day;start+til n;scores);
  if[start<sent;result:(sent-start)_/:result];
  neg[h](`.u.upd;settings`scores;result);
  neg[h][];
  .kiln.prepare(plan;settings`budget);}

/ Every window is forgotten, since times of day start again. So a day's log alone rebuilds the plan.
.u.end:{[date]
  file:beside string date;
  if[not exists file;@[.kiln.save file;plan;{[error] warn"cannot save the day's plan: ",error}]];
  .kiln.forget plan;
  day::date+1;
  seen::sent::0;
  say"ended ",string date}

/ Recovery

logOf:{[todaysLog;date] `$(-10_string todaysLog),string date}
/ The count leaves out a record that the tickerplant is still writing.
replayAll:{[file] if[exists file;-11!(first -11!(-2;file);file)]}

noteScores:{[table;x] if[table=settings`scores;latest::0 1+'last each columnsOf[x]2 3]}

/ The day of the last score in the logs, and how many of that day's ticks have been scored.
/ It reads past .u.i, which leaves out what a batching tickerplant has logged but not yet published.
progress:{[]
  answer:h".u `d`L";
  date:answer 0;
  if[not -11h=type answer 1;quit"the tickerplant keeps no log"];
  if[not exists answer 1;quit"cannot read the tickerplant's log ",string answer 1];
  latest::();
  upd::noteScores;
  start:date^day;
  earliest:start&date-settings`lookback;
  while[(date>=earliest)&()~latest;replayAll logOf[answer 1;date];date-:1];
  $[()~latest;(start;0);latest]}

checkSchemas:{[]
  / This subscription has a connection of its own, which closes at once.
  schemas:(!). flip address".u.sub[`;`]";
  if[count absent:settings[`ticks`scores]except key schemas;quit"the tickerplant has no table ",string first absent];
  schema::schemas settings`ticks;
  wanted:select time,sym,day:`date$(),row:`long$(),score:`float$() from schema;
  types:{[table] type each flip table};
  if[not types[wanted]~types schemas settings`scores;
    quit string[settings`scores]," must have the ticks' time and sym, then day (date), row (long) and score (float)"]}

/ Each connection starts from a fresh plan, so that no plan has a tick twice. The old one could not
/ give again the scores that were lost on their way, and may have had a tick that was never logged.
connect:{[]
  h::hopen(address;5000);
  checkSchemas[];
  if[not acceptPlan[]|exists liveFile;exit 1];
  plan::@[readPlan;liveFile;{[error] quit"cannot use ",string[liveFile],": ",error}];
  / The tickerplant may still be reading scores from the last connection, so look until two looks agree.
  done:{[previous] progress[]}/[()];
  answer:h"(.u.sub[`",string[settings`ticks],";`];.u `i`L`d)";
  logged:answer[1;0];todaysLog:answer[1;1];today:answer[1;2];
  day::done 0;sent::done 1;seen::0;
  upd::onTicks;
  while[day<today;replayAll logOf[todaysLog;day];.u.end day];
  -11!(logged;todaysLog);
  failure::"";
  say"subscribed after ",string[seen]," ticks of ",string day}

failure:""
retryLater:{[error]
  if[not error~failure;warn"cannot subscribe, and will keep trying: ",error];
  failure::error;
  if[not null h;@[hclose;h;::]];
  h::0Ni}

.z.pc:{[handle] if[handle=h;h::0Ni;warn"lost the tickerplant"]}

poll:{[]
  if[null h;:@[connect;::;retryLater]];
  if[acceptPlan[];.kiln.swap[plan;.kiln.load liveFile];say"swapped in ",string planFile]}

nextPoll:.z.p
.z.ts:{[now]
  if[.z.p>=nextPoll;nextPoll::.z.p+settings`poll;poll[]];
  if[not null h;.kiln.prepare(plan;settings`budget)]}

/ A first start without a plan fails now, and not when the tickerplant answers.
if[not exists liveFile;@[.kiln.load;planFile;{[error] quit"cannot use ",string[planFile],": ",error}]];
\t 1
