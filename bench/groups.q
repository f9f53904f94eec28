/ Times one kind of work on a table of many groups, and prints its seconds and its peak bytes.
/ Usage: kiln bench/groups.q fit|score|group GROUPS KEY..   where each key is int, sym or date
\l kiln.q
.kiln.setting(`threads;1)

work:`$.z.x 0
groups:"J"$.z.x 1
kinds:`$2_.z.x
names:`$"k",'string til count kinds

/ Each key column is one digit of the group's number, so that several columns have few values each.
base:ceiling groups xexp 1%count kinds
digit:{[place] (til[groups]div prd place#base)mod base}
keyOf:`int`sym`date!({"i"$x};{`$"s",'string x};{2000.01.01+"i"$x})
keyColumns:flip names!keyOf[kinds]@'digit each til count kinds

/ Two rows for each group, far apart, and so one full window.
table:update px:(2*groups)?1f,ret:(2*groups)?1f from keyColumns,keyColumns

fitted:{[t]
  net:.kiln.module .kiln.seq(`sequential;`flatten;(`linear;0N;1));
  m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;1e-4));
  .kiln.fit[m;t;`x`y`by`window`epochs`batchsize`quiet!(`px;`ret;names;2;1;4096;1b)];
  m}

/ Fitting a few groups also loads whatever is loaded on first use.
few:fitted table til[10],groups+til 10
.kiln.score[.kiln.compile[few;::];10#table];
works:`fit`score`group!(
  {fitted table};
  {.kiln.score[.kiln.compile[few;::];table]};
  {group$[1=count names;table first names;names#table]})

peak:{[] 1024*"J"$first system"awk '/^VmHWM/ {print $2}' /proc/",string[.z.i],"/status"}
seconds:{[] start:.z.p; works[work][]; 1e-9*"j"$.z.p-start}

/ Sets the peak back to the present size. The first run gives the memory, and the best of three the time.
.Q.gc[];
system"echo 5 > /proc/",string[.z.i],"/clear_refs";
before:peak[]
once:seconds[]
-1"bytes ",string peak[]-before;
-1"seconds ",string once&seconds[]&seconds[];
exit 0
