/ Times fit on large tables, and prints a name and a number on each line.
/ Usage: kiln bench/tables.q times | kiln bench/tables.q WINDOW, for the peak bytes with that window
\l kiln.q
.kiln.setting(`threads;1)

names:`$"c",'string til 16
/ Fifteen features and a target.
floats:{[rows] flip names!rows?'16#1f}
ticks:{[rows] update sym:rows?`$'.Q.a,time:2024.01.02D+til rows from floats rows}
fresh:{[] net:.kiln.module .kiln.seq(`sequential;`flatten;(`linear;0N;1)); .kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;1e-4))}
windowed:{[t;window;epochs] .kiln.fit[fresh[];t;`by`time`window`validate`epochs`batchsize`quiet!(`sym;`time;window;.2;epochs;256;1b)]}

best:{[repeats;work] min{[work;ignored] start:.z.p; work[]; 1e-9*"j"$.z.p-start}[work]each til repeats}
report:{[name;number] -1 name," ",string number;}

times:{[]
  large::floats 10000000;
  report["encode";best[5;{.kiln.fit[fresh[];large;`epochs`quiet!(0;1b)]}]];
  report["copy";best[5;{.kiln.tensor each value flip large}]];
  large::ticks 10000000; small::1000000#large;
  report["small";best[3;{windowed[small;8;1]}]];
  report["large";best[3;{windowed[large;8;1]}]];}

peak:{[] 1024*"J"$first system"awk '/^VmHWM/ {print $2}' /proc/",string[.z.i],"/status"}
memory:{[window]
  t:ticks 2000000;
  windowed[10000#t;window;1];
  / Sets the peak back to the present size.
  system"echo 5 > /proc/",string[.z.i],"/clear_refs";
  before:peak[];
  windowed[t;window;1];
  report["bytes";peak[]-before];}

$["times"~first .z.x;times[];memory"J"$first .z.x]
exit 0
