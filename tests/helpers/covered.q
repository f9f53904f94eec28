/ For rules/coverage.py. Notes what is run by each check of a value that passes, and prints that at
/ the end: functions, and the kinds of the modules, losses and optimizers that they compute with.
.covered.api:.test.names!get each .test.names
.covered.running:.covered.checked:()
.covered.inCheck:0b

.covered.kinds:{[handle]
  topic:.covered.api[`class]handle;
  if[`model=topic;:raze .z.s each .covered.api[`module`loss`opt]@\:handle];
  state:.covered.api[`state]handle;
  topic,'(),state$[`optimizer=topic;`optimizer;`module]}

.covered.note:{[name;argument]
  .covered.running,:enlist`function,name;
  computes:(name in`forward`eforward`nforward`evaluate`run`step)|(name=`loss)&2<count argument;
  if[computes;.covered.running,:@[.covered.kinds;first argument;()]];
  / This kind computes nothing, and only holds parameters.
  if[name=`parms;.covered.running,:@[.covered.kinds;argument;()]inter enlist`module`parmdict];}

.covered.call:{[name;function;argument] if[.covered.inCheck;.covered.note[name;argument]]; function argument}
{[name] name set .covered.call[name;get name]}each .test.names except`use;
use:{[function;x;y] .covered.note[`use;()]; function[x;y]}use

.check.compare:{[same;code;expected]
  .covered.running::();
  .covered.inCheck::1b;
  attempt:.check.attempt code;
  .covered.inCheck::0b;
  if[$[attempt 0;same[attempt 1;expected];0b];.covered.checked::distinct .covered.checked,.covered.running];}
.check.match:.check.compare[~]
.check.close:.check.compare[.check.near]
.check.true:.check.match[;1b]
.check.done:{[] {-1"covered "," "sv string x}each .covered.checked; exit 0}
