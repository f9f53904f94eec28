/ Checks that Kiln works in this q, with what differs most between hosts. It takes a few seconds.
/ Run it in a process of its own: q kilncheck.q, and with -s 2 to try threads too.
/ It writes only under the temporary folder, and exits with 1 if a check fails.
\l kiln.q

folder:hsym`$first system"mktemp -d"
failures:0

/ `prepare` uses q alone: if it fails, this host lacks the feature. `test` is given what it made.
check:{[name;prepare;test]
  attempt:{[f;x] @[{(1b;x y)}f;x;{(0b;x)}]};
  made:attempt[prepare;::];
  if[not made 0;-1"skipped  ",name," ('",made[1],")";:(::)];
  result:attempt[test;made 1];
  passed:result~(1b;1b);
  failures+:not passed;
  -1$[passed;"ok       ";"FAILED   "],name,$[result 0;"";": '",result 1];}
nothing:{[] ::}
near:{[x;y] all 1e-4>abs raze x-y}
fails:{[f;pattern] @[{x[];0b};f;like[;pattern]]}

check["arrays of each type go to tensors and back";{[] 2 3#/:"bxhijef"$\:til 6};
  {[arrays] arrays~{.kiln.tensor .kiln.tensor x}each arrays}]

check["nulls and infinities keep their meaning";nothing;
  {[ignored] 0N 0W 1e~.kiln.tensor .kiln.tensor(0N 0W 1;`float)}]

check["gradients";nothing;{[ignored]
  x:.kiln.tensor(1 2 3f;`grad);
  .kiln.backward .kiln.Sum .kiln.mul(x;x);
  2 4 6f~.kiln.grad x}]

check["a bad call is a q error";nothing;{[ignored] fails[{.kiln.mm(2 3#1e;2 3#1e)};"mm: *"]}]

check["handles are released when q drops them";nothing;{[ignored]
  before:count .kiln.obj[];
  do[1000;.kiln.tensor 1 2 3e];
  before=count .kiln.obj[]}]

check["ktorch's handles are freed by hand";nothing;{[ignored]
  ktorch:(`kiln 2:(`fns;1))[];
  t:ktorch[`tensor]1 2 3e;
  ktorch[`free]t;
  (429=count ktorch)&fails[{[read;t;ignored] read t}[ktorch`tensor;t];"stale pointer*"]}]

/ y is a plain function of the other columns, so a linear model can learn it.
rows:2000
ticks:update y:(2*a)+sym=`x from([]time:2024.01.01D0+0D00:01*til rows;sym:rows?`x`y`z;a:rows?1f)
options:`x`y`epochs`quiet!(`a`sym;`y;20;1b)
untrained:{[]
  .kiln.seed 1;
  net:.kiln.module enlist(`linear;0N;1);
  .kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.05))}
fitted:{[table] m:untrained[]; .kiln.fit[m;table;options]; m}
learns:{[table] .01>max abs ticks[`y]-.kiln.predict[fitted table;table]}

check["fit learns from a table";{[] ticks};learns]
check["a keyed table";{[] `time xkey ticks};learns]
check["an enumerated column";{[] `domain set`x`y`z; update`domain$sym from ticks};learns]

/ A query without a condition leaves the columns mapped.
splayed:{[name] select from get(` sv folder,name,`)set .Q.en[folder]ticks}
check["columns mapped from disk";{[] splayed`plain};learns]
check["compressed columns";{[] .z.zd:17 1 0; table:splayed`packed; system"x .z.zd"; table};learns]

/ A nested list that is read from a file stays mapped, with type 77h.
check["a nested list read back by get";{[] get(` sv folder,`matrix)set 3 2#1 2 3 4 5 6e};{[matrix]
  (3 2#1 2 3 4 5 6e)~.kiln.tensor .kiln.tensor matrix}]

check["arguments in brackets, in a list, and one at a time";nothing;{[ignored]
  m:fitted ticks;
  predictions:(.kiln.predict(m;ticks);.kiln.predict[m]ticks;.kiln.predict[;ticks]m);
  all(.kiln.predict[m;ticks]~/:predictions),.kiln.predict'[(m;m);(ticks;ticks)]~2#predictions}]

check["a plan scores a row as predict does";nothing;{[ignored]
  m:fitted ticks;
  near[.kiln.score[.kiln.compile[m;::]]each 10#ticks;.kiln.predict[m;10#ticks]]}]

check["a checkpoint loads";nothing;{[ignored]
  m:fitted ticks;
  .kiln.predict[m;ticks]~.kiln.predict[.kiln.load .kiln.save[` sv folder,`m.safetensors;m];ticks]}]

check["an error in a callback comes back to its caller";nothing;{[ignored]
  fails[{.kiln.fit[untrained[];ticks;options,enlist[`callback]!enlist{'"oops"}]};"*oops*"]}]

check["calls from several threads";{[] if[1>system"s";'"start q with -s 2"]};{[ignored]
  total:{[n] .kiln.tensor .kiln.Sum .kiln.tensor til n};
  (sum each til each 1+til 200)~total peach 1+til 200}]

/ `use` is written as text, since only KDB-X has it.
check["the KDB-X module";{[] value"use"};{[loader] 3=loader[`kiln][`add](1;2)}]

/ Kiln was loaded first here. In another process, the system's libstdc++ may be loaded before it.
runtime:first system"grep -m 1 -o '/.*libstdc++.*' /proc/",string[.z.i],"/maps || echo /usr/lib"
if[not any runtime like/:("/usr/lib*";"/lib*");
  -1"note     Kiln uses its own libstdc++. Load kiln.q before any snappy column or C++ extension,";
  -1"         or start q with LD_PRELOAD=",runtime];

remove:{[path] if[11h=type inside:key path;.z.s each` sv'path,'inside]; hdel path}
remove folder;
-1$[failures;string[failures]," failed";"Kiln works here."];
exit$[failures;1;0]
