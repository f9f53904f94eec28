/ What the scripts in this folder share. Each prints lines of a subject and its items, between tabs.
\l kiln.q
\c 25 2000
\P 10

fact:{[subject;items] if[count items;-1"\t"sv enlist[subject],items];}
words:{" "sv{$[10h=type x;x;string x]}each x}
numbered:{[items] string[til count items],'":",'items}

/ Every value in a table, a dictionary or a nested list, as one list of strings, with null as `null`.
/ Temporal values are given as numbers, so that they can be compared with a tolerance.
valuesIn:{
  $[98h=type x;.z.s value flip x;99h=type x;.z.s value x;0h=type x;raze .z.s each x;0h>type x;.z.s enlist x;
    @[string$[type[x]within 12 19h;"f"$x;x];where null x;:;count[where null x]#enlist"null"]]}

/ The columns of a table or the keys of a dictionary, each with its type, and then those of what is nested in them.
/ The rows of a table are merged, and so are the items of a list.
shapeOf:{[path;x]
  if[98h=type x;x:flip x];
  if[0h=type x;:distinct raze .z.s[path]each x];
  if[not 99h=type x;:()];
  if[98h=type key x;:.z.s[path;0!x]];
  paths:path,/:string key x;
  (paths,'":",'string type each value x),raze .z.s'[paths,\:".";value x]}

/ Rows from the number `start` on, with a column for every encoding and every sort of target.
ticks:{[start;n]
  i:start+til n;
  draw:{[i;step] ((step*i*i+7)mod 1009)%1009}i;
  t:([]time:2024.01.01D09:30+0D07:13*i;sym:`a`b`c floor 3*draw 101;venue:"i"$i mod 2;px:100+4*draw 211;size:floor 9*draw 307);
  t:update side:"BS"floor 2*draw 401,book:flip draw each 503 601,w:.5+draw 701 from t;
  t:update ret:(px-102)+.2*size*draw 809,vol:"e"$size+draw 907,curve:book*px,up:px>101+2*draw 131 from t;
  update label:`down`flat`up floor 3*draw 211,trades:size+venue,due:time+0D01:00*size from t}

network:{[layers] .kiln.module .kiln.seq`sequential,layers}
perceptron:{[outputs] network(`flatten;(`linear;0N;3);`tanh;(`linear;3;outputs))}
recurrent:{[] network((`lstm;0N;3;`batchfirst,1b);`laststep;(`linear;3;1))}
embedding:{[]
  floats:.kiln.seq(`sequential;(`linear;0N;3));
  codes:.kiln.seq(`sequential;(`embed;0N;2);`flatten);
  .kiln.module(`sequential;(`seqjoin;floats;codes;enlist(`cat;1));`tanh;enlist(`linear;0N;1))}
modelOf:{[net;loss;optimizer] .kiln.model(net;.kiln.loss loss;.kiln.opt(optimizer;net;.02))}
absoluteError:{[output;target] .kiln.Abs .kiln.sub(output;target)}
