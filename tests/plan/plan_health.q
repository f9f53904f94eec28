/ health: counts, the limit on groups, and drift.
\l helpers/check.q
\l kiln.q
\l helpers/tables/streams.q

m:fitted[`lstm;trade;()!()]
plan:.kiln.compile[m;::]
names:`scored`short`skipped`nulls`late`leaps`unseen`forgotten`swaps`groups`waiting`bytes
.check.match[".kiln.health plan";names!12#0]
later:update venue:`new from trade where i in 100 200 300
.kiln.score[plan;later];
.check.match["`bytes _ .kiln.health plan";(-1_names)!584 16 0 0 0 0 3 0 0 4 4]
/ Beside its steps' state, a group keeps 6 rows of 8 numbers and their types, and its own record.
.check.true"((.kiln.health[plan][`bytes]%4)-(6*72)+sum .kiln.explain[plan]`state)within 100 400"
.check.match[".kiln.prepare plan; .kiln.health[plan]`waiting";0]

/ Neither peek nor a call that fails counts.
before:.kiln.health plan
.kiln.peek[plan;update time+0D01,sym:`other from trade];
.check.fails[".kiln.score[plan;update time+0D01,px:?[i=50;0n;px] from trade]";"*null at row 50*"]
.check.match[".kiln.health plan";before]
.check.match[".kiln.forget plan; `scored`groups`bytes#.kiln.health plan";`scored`groups`bytes!584 0 0]
.check.fails[".kiln.health m";"health: the argument must be a plan, got a model"]

/ With a limit, a group that was the idlest starts again. `era` counts how often each has.
many:update sym:n?`a`a`a`a`b`b`b`c`d`e`f from trade
eras:{[limit;syms]
  step:{[limit;seen;name]
    recent:seen 0; era:seen 1;
    if[not name in recent;era[name]:1+0^era name];
    (neg[limit]sublist(recent except name),name;era)};
  {x[1]last x 0}each step[limit]\[(0#`;(0#`)!0#0);syms]}
era:eras[4;many`sym]
expected:.kiln.predict[m;update sym:`$string[sym],'string era from many]
limited:{[size]
  plan::.kiln.compile[m;one[`maxgroups;4]];
  disturb:{[rows]
    .kiln.peek[plan;update sym:count[rows]?`p`q`a`b`r from rows];
    @[.kiln.score plan;(reverse[rows],'([]time:count[rows]#max rows`time)),update px:0n from 1#rows;::];
    if[first 1?0b;.kiln.prepare plan];
    .kiln.score[plan;rows]};
  near[raze disturb each size cut many;expected]}
.check.true"all limited each 1 3 20 1000"
.check.true"100<sum not null expected"
.check.match["`groups`forgotten#.kiln.health plan";`groups`forgotten!4,-4+count distinct flip(many`sym;era)]
.check.fails[".kiln.compile[m;one[`maxgroups;0]]";"compile: maxgroups must be at least 1*"]

/ Drift compares each number, before it is scaled, with the same in the training rows.
drifted:update px:3+2*px,size+1000i,venue:?[0=i mod 4;`new;venue] from trade
stateless:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net:.kiln.module .kiln.seq(`sequential;(`linear;0N;1))))
.kiln.fit[stateless;trade;`x`y`encode`epochs`quiet!(`px`size`venue`book;`y;`px`size!(`standard`robust;`raw`quantile);0;1b)];
plan:.kiln.compile[stateless;one[`drift;1b]]
.kiln.score[plan]each 100#drifted;
.kiln.score[plan;100_drifted];
.kiln.peek[plan;trade];
@[.kiln.score plan;update px:0n from trade where i=500;::];
drift:.kiln.health[plan]`drift
numbers:{[t] "f"$(t`px;t`px;t`size;t`size;n#0n),flip t`book}
.check.match["`column`encoding`item`rows#drift";([]column:`px`px`size`size`venue`book`book`book;encoding:`standard`robust`raw`quantile`onehot`standard`standard`standard;item:0 0 0 0 0 0 1 2;rows:8#n)]
.check.true"near[drift`mean`deviation;(avg each;dev each)@\\:numbers drifted]"
.check.true"near[drift`trainmean`traindeviation;(avg each;dev each)@\\:numbers trade]"
.check.true"near[drift`shift;((avg each numbers drifted)-avg each numbers trade)%dev each numbers trade]"
.check.true"near[drift`ratio;2 2 1 1 0n 1 1 1]"
.check.true"near[drift`unseen;0n 0n 0n 0n .25 0n 0n 0n]"
.check.match[".kiln.health[plan]`unseen";150]

/ A checkpoint keeps the training figures, and forgetting everything starts the sums again.
file:scratchFile[]
plan:.kiln.compile[.kiln.load .kiln.save[file;stateless];one[`drift;1b]]
.kiln.score[plan;drifted]; .kiln.forget plan; .kiln.score[plan;trade];
.check.true"near[.kiln.health[plan][`drift]`shift;0 0 0 0 0n 0 0 0]"
hdel file;

/ A change is measured as a change, an integer in its own units, and a null is left out.
gappy:update size:0Ni from trade where 0=i mod 10
changes:fitted[`flat;gappy;`x`encode`nulls!(`px`size;one[`px;`change];`mean)]
plan:.kiln.compile[changes;one[`drift;1b]]
.kiln.score[plan;gappy];
steps:select from(update step:px-prev px by sym from gappy)where not null step
.check.true"near[.kiln.health[plan][`drift]`rows`mean;((count steps;sum not null steps`size);avg each steps`step`size)]"
.check.fails[".kiln.compile[net;`size`drift!(11;1b)]";"compile: drift needs a model that was fitted*"]

.check.done[]
