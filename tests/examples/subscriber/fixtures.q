/ Writes n ticks, plans for them, the scores that they should get, and schemas. The caller sets n.
\l kiln.q
\S 7
trade:([]time:0D09:30+0D00:00:01*til n;sym:n?`A`B`C`D`E;price:100+sums -.5+n?1f;size:1+n?100)
history:update ret:100*-1+next[price]%price by sym from update other:n?1f from trade
fitted:{[y]
  net:.kiln.module .kiln.seq(`sequential;(`lstm;0N;8;enlist[`batchfirst]!enlist 1b);`laststep;
    (`linear;8;count y));
  m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`adamw;net));
  .kiln.fit[m;history;`x`y`by`time`window`epochs`quiet!(`price`size;y;`sym;`time;4;1;1b)];
  m}
old:fitted`ret
new:fitted`ret
write:{[file;m;columns] .kiln.save[file;.kiln.compile[m;enlist[`columns]!enlist columns]];}
write[`:old.plan;old;0#trade]
write[`:new.plan;new;0#trade]
write[`:reordered.plan;old;`time`sym`size`price]
write[`:wider.plan;old;cols[trade],`venue]
write[`:two.plan;fitted`ret`other;0#trade]
.kiln.save[`:plain.plan;.kiln.compile[old;::]];
.kiln.save[`:skipping.plan;.kiln.compile[old;`columns`bad!(0#trade;`skip)]];
bad:update time:0D01 from(update price:0n from trade where i in 50 51 200)where i=120
good:(til n)except 50 51 120 200
`:trade set trade;
`:bad set bad;
`:old set .kiln.predict[old;trade];
`:new set .kiln.predict[new;trade];
long:update time:0D09:30+1000000*i from(20*n)#trade
`:long set long;
`:longScores set .kiln.predict[old;long];
`:skipped set @[n#0n;good;:;.kiln.predict[old;trade good]];
signal:([]time:0#0Nn;sym:0#`;day:0#0Nd;row:0#0;score:0#0f)
quote:([]time:0#0Nn;sym:0#`;bid:0#0f)
`:schema set`trade`quote`signal!(0#trade;quote;signal);
`:unscored.schema set`trade`quote!(0#trade;quote);
`:narrow.schema set`trade`signal!(0#trade;delete row from signal);
`:symbolic.schema set`trade`signal!(update price:`symbol$() from 0#trade;signal);
