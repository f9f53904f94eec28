/ Keywords on tables.

/ A table, or the one that a symbol names.
.runner.table:{$[-11h=type x;get x;x]}

/ Applies a function to a table, or in place to the one that a symbol names.
.runner.change:{[f;t] $[-11h=type t;t set f get t;f t]}

.runner.isKeyed:{$[99h=type x;98h=type key x;0b]}

/ Applies a function to a table without its keys, then restores them.
.runner.unkeyed:{[f;t] $[.runner.isKeyed t;count[flip key t]!f 0!t;f t]}

.q.cols:{
  t:.runner.table x;
  $[.runner.isKeyed t;key flip 0!t;98h=type t;key flip t;99h=type t;key t;'"type"]}
.q.keys:{t:.runner.table x;$[.runner.isKeyed t;cols key t;98h=type t;`symbol$();'"type"]}
.q.tables:{system"a ",$[null x;"";string x]}

.q.xcols:{[names;t] names:(),names;$[98h=type t;(names,cols[t]except names)#t;'"type"]}
.q.xkey:{[names;t] .runner.change[{[names;t] count[names]!names xcols 0!t}(),names;t]}
.q.xcol:{[names;t]
  old:cols t;
  new:$[99h=type names;
    [if[not all key[names]in old;'"length"];old^names old];
    names,count[names]_old];
  .runner.unkeyed[{flip x!value flip y}new;.runner.table t]}

.runner.sort:{[grade;mark;names;t]
  sort:{[grade;mark;names;t] $[count names;@[t grade names#t;first names;mark];t]};
  .runner.change[.runner.unkeyed sort[grade;mark;(),names];t]}
.q.xasc:.runner.sort[iasc;`s#]
.q.xdesc:.runner.sort[idesc;::]

.q.meta:{
  columns:flip 0!.runner.table x;
  letter:{$[type[x]in 0 77h;$[type[first x]within 1 20h;upper .Q.ty first x;" "];.Q.ty x]};
  ([c:key columns]t:letter each value columns;f:count[columns]#`;a:attr each value columns)}

.q.xgroup:{[names;t]
  names:(),names;
  rows:group names#t:0!t;
  key[rows]!flip(flip names _ t)@\:value rows}
.q.ungroup:{
  t:0!x;
  $[count t;raze{flip$[all 0h>type each x;enlist each x;x]}each t;t]}

.q.fby:{[pair;groups]
  if[count[pair 1]<>count groups;'"length"];
  rows:value group groups;
  results:pair[0]each pair[1]rows;
  $[count rows;raze[(count each rows)#'results]iasc raze rows;pair 1]}

/ Joins
/ Puts the rows of y that `found` picks beside x. Where it picks none, x keeps what it has.
.runner.attach:{[x;y;found]
  missing:where not found within 0,count[y]-1;
  shared:cols[y]inter cols x;
  picked:flip y found;
  keep:{[rows;old;new] @[new;rows;:;old rows]}missing;
  if[count shared;picked[shared]:keep'[x shared;picked shared]];
  flip(flip x),picked}

.q.lj:{[x;y]
  y:.runner.table y;
  if[not .runner.isKeyed y;'"type"];
  .runner.unkeyed[{[y;x] .runner.attach[x;value y;key[y]?keys[y]#x]}y;x]}

.q.aj:{[names;x;y]
  names:(),names;
  y:0!.runner.table y;
  match:{[names;y;x]
    $[count cols[y]except names;.runner.attach[x;names _ y;(names#y)bin names#x];x]};
  .runner.unkeyed[match[names;y];.runner.table x]}

/ The format follows the extension of the file, whose stem names the variable.
.q.save:{
  if[11h=type x;:.z.s each x];
  parts:` vs last` vs x:hsym x;
  data:get first parts;
  $[1=count parts;x set data;
    `csv=last parts;x 0:csv 0:data;
    `txt=last parts;x 0:"\t"0:data;
    '"nyi"]}
.q.load:{(last` vs x)set get x:hsym x}
