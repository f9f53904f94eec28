/ Follows every call that a test makes with the same call, one argument replaced by an odd value.
/ That reaches further into a function than random arguments do. The extra calls may change objects,
/ so the test's own results mean nothing here. Each refusal is a check that the error is readable.
\l helpers/odd_values.q
.odd.enterScratch[]

.mutate.calls:0
.mutate.handles:.odd.handles[]
.mutate.odd:{[] {x rand count x}$[rand 4;.odd.data;.mutate.handles]}

.mutate.changed:{[argument]
  if[not(type[argument]in 0 7h)&count[argument]within 1 12;:.mutate.odd[]];
  position:rand count argument;
  item:argument position;
  item:$[(type[item]in 0 7h)&rand 2;.mutate.changed item;.mutate.odd[]];
  (position#argument),enlist[item],(position+1)_argument}

.mutate.refused:{[name;argument;message]
  .check.record[string name;.odd.isReadable[name;message];
    {[a;m;ignored]"given ",.Q.s1[a],", its error is not fit for a user: ",m}[argument;message]]}

.mutate.follow:{[name;function;argument]
  result:function argument;
  .odd.trace[name;changed:.mutate.changed argument];
  @[function;changed;.mutate.refused[name;changed]];
  .mutate.calls+:1;
  result}

/ Some are left as they are: one has rank 2, and the rest would undo the test's own set-up.
{[name] name set .mutate.follow[name;get name]}each .test.names except`use`free`setting`dtype`config;

.check.compare:{[same;code;expected] .check.attempt code;}
.check.match:.check.close:.check.compare[::]
.check.fails:{[code;pattern] .check.attempt code;}
.mutate.done:{[] .odd.leaveScratch[]; -1 string[.mutate.calls]," mutated calls returned"; .check.done[]}
