/ A plan that runs all day: whatever mix of peek, prepare, failure, save, load and swap comes between
/ its ticks, each row scores what the model of that moment predicts on the whole table.
\l helpers/check.q
\l kiln.q
\l helpers/tables/streams.q
file:scratchFile[]

/ Long runs of nulls, which reach back past any window, and prices with no logarithm.
gappy:update px:0n from trade where((i mod 100)within 20 70)or 0=n?9
gappy:update px:neg px,book:{@[x;1;:;0Ne]}each book from gappy where(i mod 100)within 10 50
gappy:update size:0Ni from gappy where 0=n?5
/ The second model of each pair has other scales, origins and categories.
other:{[data] update px*3,size+7i,lot+1000,venue:?[venue=`Z;`Y;venue] from reverse[data],'([]time:data`time)}
cases:(
  (trade;()!());
  (trade;one[`encode;`px`lot`size!(`change`robust;`change;`withingroup)]);
  (trade;`window`encode!(1;one[`px;`logreturn]));
  (gappy;`nulls`encode!(`fill;`px`lot!(`logreturn`standard`isnull;`change)));
  (gappy;`nulls`encode!(`mean;`px`book!(`change`log;`change)));
  (gappy;`nulls`encode!(`drop;one[`px;`change])))

events:(
  {[rows]};
  {[rows] .kiln.prepare plan};
  {[rows] .kiln.prepare(plan;"n"$first 1?3000)};
  {[rows] .kiln.peek[plan;update size:3i*size from 1#rows]};
  {[rows] .kiln.peek[plan;update size:3i*size,time:max time from 30#rows]};
  {[rows] @[.kiln.score plan;(update size:3i*size from rows),update time:0Nn from 1#rows;::]};
  {[rows] plan::.kiln.load .kiln.save[file;plan]};
  {[rows] current::1-current; notes,:.kiln.swap[plan;.kiln.compile[models current;::]]`notes})
lasts:{[case;names]
  data:case 0;
  models::(fitted[names 0;data;case 1];fitted[names 1;other data;case 1]);
  predicted:.kiln.predict[;data]each models;
  plan::.kiln.compile[models current::0;::];
  notes::();
  step:{[data;predicted;places]
    {[rows;event] event rows}[data places]each(first 1?3)?events;
    peeked:.kiln.peek[plan;data places];
    scored:.kiln.score[plan;data places];
    near[peeked;scored]and near[scored;predicted[current]places]};
  right:step[data;predicted]each(asc distinct 0,250?n)_til n;
  all right,(notes~()),10<.kiln.health[plan]`swaps}
{[i] {[i;names] .check.true"lasts[cases ",string[i],";",.Q.s1[names],"]"}[i]each(`lstm`flat;`convolution`lstm)}each til count cases;

/ After a load, the scores are the same to the bit, in every precision.
m:fitted[`lstm;trade;()!()]
wide:fitted[`flat;trade;()!()]
goesOn:{[m;opts]
  plan:.kiln.compile[m;opts];
  .kiln.score[plan;300#trade]; .kiln.prepare(plan;0D00:00:00.000002);
  loaded:.kiln.load .kiln.save[file;plan];
  same:(.kiln.health;.kiln.explain;{-8!.kiln.score[x]each 300_trade};{read1 .kiln.save[file;x]});
  all{[f;a;b] f[a]~f b}[;plan;loaded]each same}
precisions:{`weights`arithmetic!x}each(`float`float;`int8`float;`bfloat16`float;`float`int8;`float`bfloat16)
.check.true"all goesOn[m]each precisions"
.check.true"all goesOn[wide]each precisions"
.check.true"goesOn[m;`carry`bad`leap`maxgroups`drift`columns!(1b;`skip;0D01;3;1b;cols trade)]"

/ Groups of every type of key are found again.
keyed:update id:(4?0Ng)`a`b`c`d?sym,day:2024.01.01+side="B",level:.5*size mod 2 from trade
byAll:fitted[`flat;keyed;`x`by`window!(`px;`id`sym`day`level`side;2)]
plan:.kiln.compile[byAll;::]
.kiln.score[plan;300#keyed];
.check.true"near[.kiln.score[.kiln.load .kiln.save[file;plan];300_keyed];300_.kiln.predict[byAll;keyed]]"

/ What swap cannot keep, it says. `after` gives its report, and whether the next rows are right.
after:{[old;new;opts]
  plan::.kiln.compile[old;::];
  .kiln.score[plan;300#trade];
  report:.kiln.swap[plan;.kiln.compile[new;opts]];
  scores::.kiln.score[plan;300_trade];
  report,one[`right;near[scores;300_.kiln.predict[new;trade]]]}
report:{[kept;lost;notes;right] `kept`lost`notes`right!(kept;lost;notes;right)}
.check.match["after[m;fitted[`flat;trade;`x`window!(`venue`px;3)];::]";report[4;0;();1b]]
.check.match["after[m;fitted[`flat;trade;`window`encode!(5;`px`venue!`change`onehot)];::]";report[4;0;();1b]]
.check.match["after[m;fitted[`flat;trade;one[`window;6]];::]";report[4;0;();1b]]
longer:fitted[`flat;trade;one[`window;8]]
.check.match["after[m;longer;::]";report[4;0;enlist"the new window is longer, so each group scores null for 2 rows";0b]]
.check.true"(8=sum null scores)and near[scores where not null scores;(300_.kiln.predict[longer;trade])where not null scores]"
fewer:fitted[`flat;trade;one[`x;`px`size]]
.check.match["after[fewer;m;::]";report[0;4;enlist"the old plan did not read column `side, so every window starts empty";0b]]
.check.true"near[scores;.kiln.predict[m;300_trade]]"
.check.match["after[m;fitted[`flat;trade;one[`by;`venue]];::]";report[0;4;enlist"the new plan has other columns for by or time, so every window starts empty";0b]]
.check.match["after[m;m;one[`carry;1b]]";report[4;0;enlist"carried state cannot be kept: it starts again from each group's last 5 rows";0b]]
lastFive:select from(300#trade)where({x in -5#x};i)fby sym
.check.true"near[scores;20_.kiln.score[.kiln.compile[m;one[`carry;1b]];lastFive,300_trade]]"
.check.match["3#after[m;wide;one[`maxgroups;3]]";3#report[3;1;enlist"the idlest groups are past the new maxgroups";0b]]
.check.match["after[m;fitted[`flat;trade;one[`nulls;`fill]];::]";report[4;0;enlist"a window that had a null may differ from what the new plan would have made";1b]]
noWindow:fitted[`flat;trade;one[`window;0N]]
.check.match["after[m;noWindow;::]";report[0;4;();1b]]
.check.match["after[noWindow;m;::]";report[0;0;enlist"the old plan kept no rows, so every window starts empty";0b]]

/ Options that the new plan leaves unset stay, and the new plan itself is untouched.
plan:.kiln.compile[m;`columns`bad!(cols trade;`skip)]
new:.kiln.compile[wide;::]
.kiln.score[plan;300#trade]; .kiln.swap(plan;new);
.check.true"near[.kiln.score[plan;value flip(300_trade),1#trade];(300_.kiln.predict[wide;trade]),0n]"
.check.true"near[.kiln.score[new;trade];.kiln.predict[wide;trade]]"
.check.match[".kiln.swap[plan;plan]";`kept`lost`notes!(4;0;())]
narrow:.kiln.compile[fewer;one[`columns;`time`sym`px`size]]
.check.fails[".kiln.swap[narrow;new]";"swap: the model needs column `side, which is not in columns"]
.check.true"near[.kiln.score[narrow;trade];.kiln.predict[fewer;trade]]"
.check.fails[".kiln.swap[plan;m]";"swap: the second argument must be a plan, got a model"]

/ prepare catches the groups up after a swap, also for a plan that has nothing else to prepare.
plan:.kiln.compile[m;::]
.kiln.score[plan;300#trade]; .kiln.prepare plan;
.kiln.swap[plan;.kiln.compile[fitted[`flat;trade;`window`encode!(1;one[`px;`change])];::]];
.check.match[".kiln.prepare each((plan;0D);plan)";4 0]

/ A module's plan keeps its inputs.
networks:{.kiln.module .kiln.seq(`sequential;(`gru;2;4;batchfirst);`laststep)}each 0 1
rows:20 2#40?1e
arrays:{[i] .kiln.compile[networks i;`size`window!2 6]}
plan:arrays 0
.kiln.score[plan;10#rows]; .kiln.swap[plan;arrays 1];
.check.true"near[.kiln.score[.kiln.load .kiln.save[file;plan];10_rows];10_.kiln.score[arrays 1;rows]]"
.check.fails[".kiln.swap[plan;new]";"swap: one plan scores the rows of a table and the other arrays*"]

/ If the new network fails on a kept row, the window starts again.
embedded:{[rows] .kiln.compile[.kiln.module .kiln.seq(`sequential;(`embed;rows;2);`flatten);`size`window!1 2]}
plan:embedded 9
.kiln.score[plan;enlist each 7 8]; .kiln.swap[plan;embedded 3];
.check.fails[".kiln.score[plan;enlist 1]";"score: embed has 3 rows, and got the index *"]
.check.match["{all null x}each .kiln.score[plan;enlist each 1 2]";10b]

/ A plan that needs libtorch or q is refused by name, and the old file stays.
kept:read1 .kiln.save[file;plan]
double:{[m;x] .kiln.mul(x;2e)}
calling:.kiln.compile[.kiln.module .kiln.seq(`sequential;(`callback;`twice;`double));one[`size;2]]
.check.fails[".kiln.save[file;calling]";"save: the step `callback of module `twice calls q, and *: compile with the option trace"]
sorted:{[m;x] .kiln.aten(`cumprod;x;1)}
inAten:.kiln.compile[.kiln.module .kiln.seq(`sequential;(`callback;`order;`sorted));`size`trace!(2;1b)]
.check.fails[".kiln.save[file;inAten]";"save: the step `cumprod of module `order runs in ATen, and a plan's file holds only Kiln's own steps"]
.check.match["read1 file";kept]
.check.fails[".kiln.loadinto[networks 0;file;::]";"*a compiled plan, which only load reads"]

/ Any byte that is changed, and any cut, is noticed.
refused:{[bytes] file 1:bytes; 10h=type@[.kiln.load;file;::]}
.check.true"all refused each{@[kept;x;{\"x\"$(\"j\"$x)+1+first 1?255}]}each til count kept"
.check.true"all refused each(til count kept)#\\:kept"
.check.fails["file 1:kept,0x00; .kiln.load file";"load: cannot load *: it is damaged or cut short: its checksum does not match"]
.check.fails["file 1:@[kept;8;:;0x02]; .kiln.load file";"*from a newer Kiln: its format is version 2, and this Kiln reads up to 1"]

hdel file;
.check.done[]
