/ Saves the plans of the serving benchmarks, and the tickerplant's schema. Usage: serving_plans.q FOLDER
\l kiln.q
system"l ",1_string` sv first[` vs hsym .z.f],`serving_ticks.q
file:{[name] hsym`$.z.x[0],"/",name}
quote:quotesOf[4000;10]
history:update ret:-1+next[bid]%bid by sym from quote

fitted:{[layers;options]
  net:.kiln.module .kiln.seq enlist[`sequential],layers;
  m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`adamw;net));
  .kiln.fit[m;history;options,`x`y`epochs`quiet!(`bid`ask`bidsize`asksize;`ret;1;1b)];
  m}
write:{[name;m;drift] .kiln.save[file name,".plan";.kiln.compile[m;`columns`bad`drift!(0#quote;`skip;drift)]];}

windowed:`by`time`window`encode!(`sym;`time;16;`bid`ask`bidsize`asksize!`logreturn`logreturn`log`log)
convolutions:((`transpose;1;2);(`conv1d;0N;16;3);`relu;(`conv1d;16;16;3);`relu;`flatten;(`linear;0N;1))
write[;;0b]'[("first";"second");fitted[;windowed]each 2#enlist convolutions];

stateless:fitted[((`linear;0N;32);`relu;(`linear;32;1));()!()]
write[;stateless]'[("stateless";"stateless-drift");01b];
lstm:fitted[((`lstm;0N;32;enlist[`batchfirst]!enlist 1b);`laststep;(`linear;32;1));windowed]
write[;lstm]'[("lstm";"lstm-drift");01b];

signal:([]time:`timespan$();sym:`symbol$();day:`date$();row:`long$();score:`float$())
file["schema"]set`quote`signal!(0#quote;signal);
exit 0
