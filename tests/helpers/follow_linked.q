/ Follows every call that a test makes with the same call, once for each array or tensor among its
/ arguments, with a linked tensor of the same values in its place. The extra calls may change
/ objects, so the test's own results mean nothing here. It prints what refused to read one.
\l helpers/odd_values.q
.odd.enterScratch[]
.linked.api:(`kiln 2:(`api;1))[]
.linked.held:()
.linked.refusing:`symbol$()

/ A linked tensor with the values and shape of an array or a tensor. The vector and its bytes are kept.
.linked.like:{[api;item]
  t:api[`clone]$[112h=type item;item;api[`tensor]item];
  if[not(api[`dtype]t)in`float`double`long`int`short`byte`bool;'"no vector has this dtype"];
  vector:api[`tensor]api[`reshape](t;enlist -1);
  .linked.held,:enlist(vector;-8!vector);
  api[`reshape](api[`link]vector;api[`size]t)}.linked.api

.linked.isRefusal:{[function;argument] @[{x y;""}function;argument;::]like"*read-only*"}
.linked.worksInPlace:{[state]
  $[type[state]in 0 98h;any 0b,.linked.worksInPlace each state;
    99h<>type state;0b;
    `inplace in key state;state`inplace;
    .linked.worksInPlace value state]}

/ A module may refuse its input only if it works in place, and a backward pass never.
.linked.call:{[name;function;place;item]
  if[not type[item]in 0 1 4 5 6 7 8 9 112h;:()];
  if[not 112h=type t:@[.linked.like;item;::];:()];
  .odd.trace[name;argument:place t];
  if[.linked.isRefusal[function;argument]&name in`forward`evaluate`backward`backstep;
    if[not .linked.worksInPlace .linked.api[`state]first argument;.linked.refusing,:name]];
  @[.linked.api`gradflag;(t;1b);::];
  if[not 112h=type result:@[function;argument;::];:()];
  if[.linked.isRefusal[{.linked.api[`backward].linked.api[`Sum]x};result];.linked.refusing,:name];}

.linked.follow:{[name;function;argument]
  result:function argument;
  .linked.call[name;function;{x};argument];
  if[(0h=type argument)&count[argument]within 1 12;
    {[name;function;argument;i]
      .linked.call[name;function;{[a;i;t](i#a),enlist[t],(i+1)_a}[argument;i];argument i]
      }[name;function;argument]each til count argument];
  result}

/ Some are left as they are: one has rank 2, and the rest would undo the test's own set-up.
{[name] name set .linked.follow[name;get name]}each .test.names except`use`free`setting`dtype`config;

.check.compare:{[same;code;expected] .check.attempt code;}
.check.match:.check.close:.check.compare[::]
.check.fails:{[code;pattern] .check.attempt code;}
.linked.done:{[]
  .odd.leaveScratch[];
  -1"refused: "," "sv string distinct .linked.refusing;
  -1 string[count .linked.held]," linked, ",string[sum 0,{not x[1]~-8!x 0}each .linked.held]," changed";
  exit 0}
