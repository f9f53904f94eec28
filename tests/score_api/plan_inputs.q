/ What a tickerplant hands to upd: tables, rows and columns, with bad rows among them.
\l helpers/check.q
\l kiln.q
\l helpers/tables/streams.q

m:fitted[`lstm;trade;()!()]
expected:.kiln.predict[m;trade]
fresh:{[opts] .kiln.compile[m;(enlist[`columns]!enlist 0#trade),opts]}
none:()!()

.check.true"near[.kiln.score[fresh none;trade];expected]"
.check.true"near[.kiln.score[fresh none;value flip trade];expected]"
.check.true"near[{[plan;row] .kiln.score[plan;value row]}[fresh none]each trade;expected]"
.check.true"near[.kiln.score[fresh none]each trade;expected]"
.check.true"near[.kiln.score[.kiln.compile[m;one[`columns;cols trade]];value flip trade];expected]"
.check.true"near[.kiln.score[.kiln.compile[m;one[`columns;2!trade]];value flip trade];expected]"
/ Batches of every size up to 12, among them one of a single row and a square one.
batches:{value flip x}each(sums til 13)_trade
.check.true"near[raze .kiln.score[fresh none]each batches;expected]"
.check.match["type .kiln.score[fresh none;value first trade]";-9h]
.check.match["type .kiln.score[fresh none;value flip 1#trade]";9h]
.check.match[".kiln.score[fresh none;value flip 0#trade]";0#0f]
.check.match[".kiln.score[fresh none;count[cols trade]#enlist()]";0#0f]

.check.match[".kiln.columns each(fresh none;.kiln.compile[m;::])";(cols trade;0#`)]
.check.fails[".kiln.peek[fresh none;0#update px:`a from trade]";"peek: column `px holds symbols, and the model was fitted on floats"]

/ A square batch of floats is columns with the option, and rows without it.
square:([]a:1 2 3f;b:40 50 60f;y:7 8 10f)
net:.kiln.module .kiln.seq(`sequential;(`linear;0N;1))
plain:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net))
.kiln.fit[plain;square;`epochs`quiet!(1;1b)];
byColumns:.kiln.compile[plain;one[`columns;`a`b`y]]
.check.true"near[.kiln.score[byColumns;value flip square];.kiln.predict[plain;square]]"
.check.true"near[.kiln.score[byColumns;1 40 7f];first .kiln.predict[plain;square]]"
.check.true"near[.kiln.score[.kiln.compile[plain;::];(1 2f;40 50f)];.kiln.predict[plain;([]a:1 40f;b:2 50f)]]"
.check.true"near[.kiln.score[byColumns;(1 2 3f;40f;0n)];.kiln.predict[plain;update b:40f from square]]"
sym:`a`b`c`d
.check.true"near[.kiln.score[fresh none;value flip update`sym$sym from trade];expected]"

.check.fails[".kiln.score[byColumns;1 2f]";"score: a list must have the values or the columns `a`b`y, got *"]
.check.fails[".kiln.score[byColumns;(1 2f;3 4 5f;0 0f)]";"score: column `a has 2 rows, and column `b has 3"]
.check.fails[".kiln.score[byColumns;(1 2f;(\"x\";\"yz\");0 0f)]";"score: column `b holds *"]
.check.fails[".kiln.compile[plain;one[`columns;`a`y]]";"compile: the model needs column `b, which is not in columns"]
.check.fails[".kiln.compile[plain;one[`columns;`a`b`a]]";"compile: columns lists `a twice"]
.check.fails[".kiln.compile[net;`size`columns!(2;`a`b)]";"compile: columns needs a model that was fitted*"]
.check.fails[".kiln.compile[plain;one[`leap;1]]";"compile: leap needs a model that was fitted with the option time"]
.check.fails["fresh one[`leap;0D]";"compile: leap must be above 0"]
.check.fails["fresh one[`bad;`drop]";"compile: unknown bad `drop*"]

/ Each sort of bad row follows a good one, and no two leaps come together.
skipping:`bad`leap!(`skip;0D00:01)
spoilers:(
  {update px:0n from x};{update size:0Wi from x};{update book:enlist 1 0N 1e from x};
  {update time:0Nn from x};{update sym:` from x};
  {update time:time-1 from x};{update time:time+0D02 from x};{update time:time+0D02,sym:`new from x})
places:10+20*til 24
kinds:(til count places)mod count spoilers
spoilt:update good:0b from raze{[place;kind] spoilers[kind]enlist trade place}'[places;kinds]
mixed:((update good:1b from trade),spoilt)iasc til[n],places
good:mixed`good
mixed:delete good from mixed
skipsRightly:{[size]
  plan::fresh skipping;
  scores:raze .kiln.score[plan]each{value flip x}each size cut mixed;
  near[scores where good;expected]and all null scores where not good}
.check.true"all skipsRightly each 1 2 7 1000"
.check.match["`scored`short`skipped`nulls`late`leaps`groups#.kiln.health plan";`scored`short`skipped`nulls`late`leaps`groups!584 16 24 15 3 6 4]
.check.fails[".kiln.score[fresh none;mixed]";"score: column `px has a null at row 11*"]
.check.fails[".kiln.score[fresh one[`leap;0D00:01];update time+0D01*i=9 from trade]";"score: column `time is further ahead at row 9 than leap allows"]
.check.fails[".kiln.score[fresh one[`leap;60];trade]";"score: leap must be a timespan, since the time is a timespan"]
.check.fails[".kiln.score[fresh skipping;update string px from trade]";"score: column `px holds strings*"]

/ A model that fills its nulls still does.
gappy:update px:0n from trade where 0=i mod 7
filling:fitted[`flat;gappy;one[`nulls;`fill]]
.check.true"near[.kiln.score[.kiln.compile[filling;skipping];gappy];.kiln.predict[filling;gappy]]"

/ A quiet symbol does not leap while others trade.
quiet:delete from trade where sym=`a,i within 100 500
.check.true"near[.kiln.score[fresh skipping;quiet];.kiln.predict[m;quiet]]"
/ After a real pause, the fifth row confirms the new time.
paused:update time+0D01*i>=300 from trade
.check.true"near[(300_s)except 4#300_s:.kiln.score[fresh skipping;paused];300_.kiln.predict[m;delete from paused where i within 300 303]]"
.check.match["300+where null 300_.kiln.score[fresh skipping;paused]";300 301 302 303]
/ A false time that was taken, as the plan's first, does not block its group.
early:(update time+0D05 from 1#trade),trade
.check.true"near[1_.kiln.score[fresh skipping;early];expected]"
early:(update time+0D05,sym:`d from 1#trade),select from trade where(i>20)or sym<>`d
.check.true"near[1_.kiln.score[plan:fresh skipping;early];.kiln.predict[m;1_early]]"
.check.match["`skipped`forgotten#.kiln.health plan";`skipped`forgotten!0 1]
/ The same rows again are all late, but for each group's last, whose time is not earlier.
.check.match["plan:fresh skipping; .kiln.score[plan;trade]; count where not null .kiln.score[plan;trade]";4]

/ A time that is a number leaps in its own units.
counted:{[cast] update time:cast$til n from trade}
leapsAt:{[cast]
  plan:.kiln.compile[fitted[`flat;counted cast;()!()];`bad`leap!(`skip;10.5)];
  100+where null 100_.kiln.score[plan;update time:time+cast$(9*i=200)+20*i=400 from counted cast]}
.check.true"all 400 in/:leapsAt each`float`long`int"
.check.true"not any 200 in/:leapsAt each`float`long`int"

/ Booleans have no null, so with skipping they come as shorts, as they do after a short window.
flags:.kiln.model(net2;.kiln.loss`bcelogits;.kiln.opt(`sgd;net2:.kiln.module .kiln.seq(`sequential;(`linear;0N;1))))
.kiln.fit[flags;update y:010b from square;`epochs`quiet!(1;1b)];
.check.match[".kiln.score[.kiln.compile[flags;one[`bad;`skip]];update a:1 0n 3 from square]";@["h"$.kiln.predict[flags;square];1;:;0Nh]]

/ A module's plan skips an input with a null too.
windowed:.kiln.module .kiln.seq(`sequential;`flatten;(`linear;6;1))
rows:8 2#16?1e
arrays:{[opts] .kiln.compile[windowed;(`size`window!2 3),opts]}
.check.true"near[.kiln.score[arrays one[`bad;`skip];(4#rows),enlist[1 0Ne],4_rows]_4;.kiln.score[arrays none;rows]]"
embedding:.kiln.module(`embed;5;2)
.check.match["null .kiln.score[.kiln.compile[embedding;`size`bad!(1;`skip)];enlist each 1 0N 2][;0;0]";010b]

.check.done[]
