/ Calls Kiln's own functions with odd values, as ktorch_sweep.q does ktorch's.
\l helpers/check.q
\l kiln.q
{x set .kiln x}each key(`ktorch 2:(`fns;1))[];
\l helpers/odd_values.q
.odd.enterScratch[]

table:([]sym:12#`a`b;time:2024.01.01D+til 12;px:12?1f;ret:12?1f)
options:`by`time`window`epochs`quiet`validate!(`sym;`time;2;1;1b;.3)
unfitted:{[] net:module seq(`sequential;`flatten;(`linear;0N;1)); model(net;loss`mse;opt(`adam;net))}
fitted:{[] .kiln.fit[m:unfitted[];table;options]; m}
plans:{[] (.kiln.compile[fitted[];::];.kiln.compile[module enlist(`linear;2;2);`size,2])}
pick:{x rand count x}

/ The complaints about one call.
attempt:{[name;arguments]
  .odd.trace[name;arguments];
  message:.[{x . y;""};(.kiln name;arguments);::];
  $[(0=count message)or .odd.isReadable[name;message];();enlist message]}

oddCalls:{[name;arity]
  handles:.odd.handles[],(fitted[];unfitted[]),plans[];
  values:.odd.data,(table;`:saved);
  .kiln.save[`:saved;fitted[]];
  argument:{[handles;values;chance] pick$[chance>rand 1f;handles;values]}[handles;values];
  arguments:{[argument;arity;ignored] $[arity>1;argument each arity#.7 .3 .1;enlist argument each(1+rand 4)#.7 .3 .2 .2]};
  calls:(arguments[argument;arity]each til 300),$[arity=1;enlist each handles,values;()];
  raze attempt[name]each calls}

/ Each option of fit, and each column, takes each odd value in turn.
withEntry:{[dictionary;name;item] ((key[dictionary]except name),name)!(value name _ dictionary),enlist item}
oddOptions:{[name] raze{[name;item] attempt[`fit;(unfitted[];table;withEntry[options;name;item])]}[name]each .odd.data}
oddColumns:{[name]
  m:fitted[];
  raze{[m;name;item]
    t:flip withEntry[flip table;name;12#$[0h<=type item;enlist item;item]];
    attempt[`fit;(unfitted[];t;options)],attempt[`predict;(m;t)],raze{attempt[`score;(.kiln.compile[x;::];y)]}[m]each(t;t 0;value t 0)}[m;name]each .odd.data}

/ Each option of bind takes each odd value, alone and as a column's entry.
oddBindings:{[name]
  net:module seq(`sequential;`flatten;(`linear;6;1));
  usual:`x`by`window`mean`categories!(`px`sym;`sym;2;.5;enlist[`sym]!enlist`b`a);
  items:.odd.data,raze{(enlist[`px]!enlist x;enlist[`sym]!enlist x;enlist[`prediction]!enlist x)}each .odd.data;
  raze{[net;usual;name;item] attempt[`bind;(net;withEntry[usual;name;item])]}[net;usual;name]each items}

oddPlans:{[]
  scored:raze{[plan] raze{attempt[`score;(x;y)],attempt[`forget;enlist(x;y)]}[plan]each .odd.data}each plans[];
  net:module enlist(`linear;2;2);
  names:exec option from .kiln.help[`option]where owner=`compile;
  scored,raze raze names{[net;name;item] attempt[`compile;(net;withEntry[`size`carry!(2;0b);name;item])]}[net]/:\:.odd.data}

leaked:{[sweep]
  before:.runner.objects[]; before:.runner.objects[];
  {[complaints] if[count complaints;'"; "sv distinct complaints]}value sweep;
  free[]; .odd.resetSettings[];
  .runner.objects[]-before}
expectClean:{[sweep] .check.match["leaked\"",sweep,"\"";0]}

{expectClean"oddCalls[`",string[x`function],";",string[x`arity],"]"}each select from .kiln.help[`function]where not ktorch;
{expectClean"oddOptions`",string x}each(exec option from .kiln.help[`option]where owner=`fit)except`quiet;
{expectClean"oddColumns`",string x}each cols table;
{expectClean"oddBindings`",string x}each exec option from .kiln.help[`option]where owner=`bind;
expectClean"oddPlans[]"
.odd.leaveScratch[]
.check.done[]
