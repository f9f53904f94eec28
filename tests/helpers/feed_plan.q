/ Saves a plan for examples/feed in the file given, and prints trades with its model's predictions.
\l kiln.q
trade:([]time:0D09:30+0D00:00:01*til 40;sym:40#`A`B;price:100+.25*40?20;size:40?100;y:40?1f)
net:.kiln.module .kiln.seq(`sequential;(`gru;0N;4;enlist[`batchfirst]!enlist 1b);`laststep;(`linear;4;1))
m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`adam;net))
.kiln.fit[m;trade;`x`y`by`time`window`quiet!(`price`size`sym;`y;`sym;`time;3;1b)];
.kiln.save[.z.x 0;.kiln.compile[m;::]];
-1" "sv'flip string("j"$trade`time;trade`sym;trade`price;trade`size;.kiln.predict[m;trade]);
exit 0
