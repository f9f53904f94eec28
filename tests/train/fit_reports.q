/ What fit measures, counts, names and refuses.
\l helpers/check.q
\l kiln.q
\l helpers/tables/models.q

/ Each yes has a larger logit than each no, even where both probabilities round to 1 or to 0.
auc:{[loss;slopes;offset]
  m:zeroed[1;count slopes;loss;0f];
  .kiln.parm(m;`0.weight;"e"$enlist each slopes);
  first exec auc from fit[m;([]x:offset+1 2 3 4f;y:0011b);`metrics`encode!(`auc;enlist[`x]!enlist`raw)]}
.check.match["auc[`bcelogits;enlist 1]each 0 37 90 -900";1 1 1 1f]
.check.match["auc[`ce;-1 1]each 0 37 90 -900";1 1 1 1f]
.check.match["auc[`ce;1 -1]each 0 90";0 0f]

/ A null figure is an error if anything acts on it.
oneClass:update y:(i<300)&a>b from ticks
watching:{[opts] fit[modelOf[perceptron;`bcelogits;`adam,.01];oneClass;features,(`validate`metrics`monitor!(.2;`auc;`valauc)),opts]}
.check.fails["watching option[`patience;2]";"fit: the monitored figure, valauc, is null in epoch 1: in the validation rows a target has only one class*"]
.check.fails["watching option[`schedule;`plateau]";"*valauc, is null*"]
.check.match["exec valauc from watching none";0n 0n]
.check.fails["fit[regression`adam,.01;update y:1f from ticks;features,`metrics`monitor`patience!(`r2;`r2;1)]";"*r2, is null*training rows a target does not vary*"]

/ A network that mixes its rows is refused, whatever the data and its weights.
timeFirst:{[] modelOf[((`lstm;0N;8);`laststep;(`linear;8;1));`mse;`adam,.01]}
windowed:`x`y`window!(`a;`y;4)
mixes:"*the network mixes the rows of a batch*"
.check.fails["fit[timeFirst[];update a:\"f\"$i=100 from ticks;windowed]";mixes]
.check.fails["fit[timeFirst[];4#ticks;windowed]";mixes]
.check.fails["fit[timeFirst[];update a:1e6+a from ticks;windowed,option[`encode;enlist[`a]!enlist`raw]]";mixes]
embedded:modelOf[((`embed;0N;4);(`flatten;2);(`gru;4;8);`laststep;(`linear;8;1));`mse;`adam,.01]
.check.fails["fit[embedded;update a:`usual`rare i=100 from ticks;windowed,option[`encode;enlist[`a]!enlist`index]]";mixes]
hidden:modelOf[((`lstm;1;8);`laststep;(`linear;8;1));`mse;`adam,.01]
.kiln.parm(hidden;`2.weight;1 8#0e);
.check.fails["fit[hidden;ticks;windowed]";mixes]
.check.fails[".kiln.compile[.kiln.module hidden;enlist[`size]!enlist 4 1]";mixes]

/ Rows with too few before them are counted: 3 in the long group, and all of the short one.
grouped:update sym:`long`short i<2 from ticks
.check.match["first each fit[regression`adam,.01;grouped;windowed,option[`by;`sym]]`rows`short";395 5]
.check.match["first each fit[regression`adam,.01;grouped;`x`y`by`encode!(`a;`y;`sym;enlist[`a]!enlist`change)]`rows`short";398 2]

/ Classes are named as q shows them, and no name comes twice.
classNames:{[outputs;t] cols .kiln.probabilities[fitted[zeroed[1;outputs;`ce;0f];t;`x`y!(`a;1_cols t)];t]}
{[labels] classes::labels; .check.match["classNames[2;([]a:1 2f;y:classes)]";`$string labels]}each(
  1999.12.31 2024.01.01;1999.12 2024.01m;1999.12.31D23:59:59.999999999 2024.01.02D09:30;
  1999.12.31T23:59:59.999 2024.01.02T09:30:00.000;-1D02:00:00.5 0D00:00:01;-00:05 25:30;
  09:30:01 16:00:00;00:00:00.001 09:30:00.000;-3 10);
.check.match["classNames[4;([]a:1 2f;y:`a_b`c;y_a:`b`d)]";`y_a_b`y_c`y_a_b_2`y_a_d]
.check.match["classNames[4;([]a:1 2f;y:`a_b`a_b_2;y_a:`b`d)]";`y_a_b`y_a_b_2`y_a_b_3`y_a_d]

/ qSQL cannot name a column called type.
m:fitted[regression`adam,.01;ticks;`x`y!(`time`a;`y)]
.check.match["exec datatype from .kiln.encoding m";`timestamp`float`float]
.check.true"{x[`type]~x`datatype}.kiln.help`options"

/ Whatever fit accepts can be saved.
file:`$":",first system"mktemp"
survives:{[layers;t;opts]
  .kiln.save[file;m:fitted[modelOf[layers;`mse;`sgd,.01];t;opts,option[`epochs;0]]];
  loaded:.kiln.load file;
  (.kiln.encoding[m];.kiln.predict[m;t])~(.kiln.encoding loaded;.kiln.predict[loaded;t])}
firms:([]firm:`$"M\374ller GmbH ",/:string til 250000;y:250000?1f)
.check.true"survives[((`embed;0N;1);`flatten);firms;option[`encode;enlist[`firm]!enlist`index]]"
.check.true"survives[enlist(`linear;0N;1);([]v:0 2200000_4400000?1e;s:`a`b;y:0 1f);none]"
odd:flip(`$("gr\366\337e";"$float";"y"))!3 5#15?1f
.check.true"survives[enlist(`linear;0N;1);odd;option[`encode;(2#cols odd)!`raw`change]]"
hdel file;
.check.done[]
