/ Follows every call that a test makes with the same call, one argument replaced by an odd value.
/ That reaches further into a function than random arguments do. Only survival is checked: the
/ extra calls may change objects, so the test's own results mean nothing here.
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

.mutate.follow:{[name;function;argument]
  result:function argument;
  .odd.trace[name;changed:.mutate.changed argument];
  @[function;changed;::];
  .mutate.calls+:1;
  result}

/ Some are left as they are: one has rank 2, and the rest would undo the test's own set-up.
{[name] name set .mutate.follow[name;get name]}each .test.names except`use`free`setting`dtype`config;

.check.compare:{[same;code;expected] .check.attempt code;}
.check.match:.check.close:.check.compare[::]
.check.fails:{[code;pattern] .check.attempt code;}
.mutate.done:{[] .odd.leaveScratch[]; -1 string[.mutate.calls]," passed, 0 failed"; exit 0}
