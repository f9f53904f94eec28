/ How fit encodes columns. Expected values are worked out in q.
\l helpers/check.q
\l kiln.q

modelOf:{[layers;loss] net:.kiln.module .kiln.seq`sequential,layers; .kiln.model(net;.kiln.loss loss;.kiln.opt(`sgd;net;.01))}
linear:{[outputs;loss] modelOf[(`flatten;(`linear;0N;outputs));loss]}
quietly:{[m;t;opts] .kiln.fit[m;t;(`epochs`quiet!(0;1b)),opts]}
/ A model that has learnt its encoding, and nothing else.
learnt:{[t;opts] quietly[m:linear[1;`mse];t;opts]; m}
inputs:{[m;t] .kiln.tensor .kiln.encode[m;t]`inputs}
ready:{[m;t] .kiln.encode[m;t]`rows}
encoded:{[t;opts] inputs[learnt[t;opts];t]}
one:{[name;item] (name;`quiet)!(item;1b)}
standard:{(x-avg x)%dev x}
none:()!()

/ Numbers of every type, and temporal values
numbers:3 1 4 1 5 9 2 6
{.check.close["encoded[([]a:\"",x,"\"$numbers;y:1f);none]";"e"$enlist each standard numbers]}each"xhijefpmdznuvt";
.check.close["encoded[([]a:0011b;y:1f);none]";4 1#-1 -1 1 1e]
.check.close["encoded[([]a:1000#.1;y:1f);none]";1000 1#0e]
ticks:([]a:2024.06.03D12+1000*til 1000;y:1f)
.check.match["count distinct encoded[ticks;none]";1000]
.check.close["encoded[ticks;none]";"e"$enlist each standard til 1000]
.check.close["encoded[([]a:9000000000000000000 -9000000000000000000;y:1f);none]";2 1#1 -1e]
long:([]a:1e9+sin til 2000;b:"e"$cos til 2000;y:1f)
.check.close["encoded[long;none]";"e"$flip(standard long[`a]-1e9;standard"f"$long`b)]

wide:flip(`$'7#.Q.a)!1e3*(7 301)#sin til 2107
.check.close["encoded[update y:1f from wide;none]";"e"$flip standard each value flip wide]

/ Only the training rows count
t:([]a:1 2 3 4 100f;s:`x`y`x`y`z;y:1 2 3 4 5f)
m:learnt[t;one[`validate;.2]]
.check.close["inputs[m;t]";"e"$((t[`a]-2.5)%dev 1 2 3 4),'(0 1 0;0 0 1;0 1 0;0 0 1;1 0 0)]
.check.match["exec categories from .kiln.encoding m";(`symbol$();`x`y;`symbol$())]
.check.close["exec first each mean from .kiln.encoding[m] where column<>`s";2.5 2.5]

/ Serving: any order, any numeric type, keys, enumerations, nulls and new symbols
expected:inputs[m;t]
.check.match["inputs[m;`y`s`a xcols t]";expected]
.check.match["inputs[m;select s,\"i\"$a,other:string s from t]";expected]
.check.match["inputs[m;`s xkey t]";expected]
domain:`z`q`y`x
.check.match["inputs[m;update`domain$s from t]";expected]
.check.match["inputs[learnt[update`domain$s from t;one[`validate;.2]];t]";expected]
.check.match["1_'inputs[m;([]a:1 1f;s:``new)]";2 3#1 0 0e]
.check.match["inputs[m;update s:\"xyxyz\" from t]";expected]
.check.match["exec column from .kiln.encoding learnt[([k:1 2]a:1 2;y:1 2f);none]";`a`y]
.check.match[".kiln.predict[m;0#t]";`float$()]
.check.fails["inputs[m;delete a from t]";"encode: column `a is missing"]
.check.fails["inputs[m;update a:s from t]";"*column `a holds symbols, and the model was fitted on floats"]
.check.fails["inputs[learnt[ticks;none];update\"d\"$a from ticks]";"*holds dates, and the model was fitted on timestamps"]
.check.fails["learnt[update string s from t;none]";"fit: column `s holds strings: cast them*"]
.check.fails["learnt[`t;none]";"*: select from it first"]
.check.fails["learnt[([]a:2#0Ng;y:1f);none]";"*`a holds guids*"]
.check.fails["learnt[0#t;none]";"fit: the table has no rows"]
.check.fails[".kiln.predict[linear[1;`mse];t]";"*has not been fitted*"]
.check.fails[".kiln.predict[.kiln.fit;t]";"predict: the first argument must be a model, got*"]

/ Vector cells
cells:"e"$5 10#50?1f
.check.close["encoded[([]a:cells;y:1f);none]";"e"$flip standard each"f"$flip cells]
.check.close["encoded[([]a:(1 2;3 6f);y:1f);none]";(-1 -1e;1 1e)]
.check.close["encoded[([]a:(1;3f);y:1f);none]";2 1#-1 1e]
.check.fails["learnt[([]a:(1 2;3 4 5);y:1f);none]";"*cells of column `a must be alike: row 0*row 1 has a list of 3 longs"]
.check.fails["inputs[learnt[([]a:cells;y:1f);none];([]a:3#'cells)]";"*holds vectors of 3 reals, and the model was fitted on vectors of 10 reals"]

/ Chosen encodings
as:{[methods] one[`encode;enlist[`a]!enlist methods]}
.check.match["encoded[([]a:numbers;y:1f);as`raw]";"e"$enlist each numbers]
.check.match["encoded[([]a:10 9 10;y:1f);as`onehot]";"e"$(0 0 1;0 1 0;0 0 1)]
.check.match["inputs[learnt[([]a:10 9 10;y:1f);as`onehot];([]a:9 0n 9.5)]";"e"$(0 1 0;1 0 0;1 0 0)]
moments:([]a:1999.12.27D06 2024.01.07D23:59:59.999999999 2024.01.08D12;y:1f)
.check.close["encoded[moments;as`timeofday]";(1 0e;0 1e;0 -1e)]
.check.close["encoded[update\"u\"$a from 1#moments;as`timeofday]";enlist 1 0e]
.check.match["encoded[moments;as`dayofweek]?'1e";0 6 0]
.check.match["encoded[update\"d\"$a from moments;as`dayofweek]?'1e";0 6 0]
.check.match["count first encoded[moments;as`timeofday`dayofweek`standard]";10]
.check.fails["learnt[t;as`timeofday]";"*`a holds floats, which cannot be encoded as timeofday"]
.check.fails["learnt[t;as`chnage]";"*did you mean `change?"]
.check.fails["learnt[t;one[`encode;enlist[`b]!enlist`raw]]";"*`b, which is in neither x nor y"]
.check.fails["learnt[([]a:til 70000;y:1f);as`onehot]";"*limit of 65536*encode it as index"]
g:([]g:`p`q`p`q`p`q;a:1 10 2 30 5 70f;y:1f)
m:learnt[g;as[`change],one[`by;`g],one[`x;`a]]
.check.match["ready[m;g]";2 3 4 5]
.check.close["inputs[m;g]";"e"$enlist each standard 1 20 3 40]

/ Indices come second, each column in its own range
two:([]a:1 2 3f;s:`v`u`v;r:`k`l`m;y:1f)
joined:{[] net:.kiln.module(`sequential;(`seqjoin;`sequential`identity;(`sequential;enlist(`embed;0N;2);`flatten);enlist(`cat;1));enlist(`linear;0N;1));
  .kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.01))}
quietly[m:joined[];two;one[`encode;`s`r!`index`index]];
.check.match["last .kiln.vector .kiln.encode[m;update r:`k`l`new from two]`inputs";(2 4;1 5;2 3)]
.check.match["count first .kiln.dict .kiln.parms m";7]
.check.fails["learnt[two;one[`encode;`s`r!`index`index]]";"*second input*seqjoin"]

/ Nulls and infinities
holes:([]g:`p`q`p`q`p`q;a:0N 0 1 0N 0W 5;y:1f)
policy:{[name] `x`by`nulls`encode!(`a;`g;name;enlist[`a]!enlist`raw)}
.check.fails["learnt[holes;none]";"fit: column `a has a null at row 0: *nulls*`drop, `mean or `fill"]
.check.fails["learnt[4_holes;none]";"fit: column `a has an infinity at row 0*"]
.check.fails["inputs[learnt[long;none];update b:0Ne from long where i=1234]";"*`b has a null at row 1234*"]
.check.match["raze encoded[holes;policy`drop]";0 1 5e]
.check.match["where null .kiln.predict[learnt[holes;policy`drop];holes]";0 3 4]
.check.match["raze encoded[holes;policy`mean]";2 0 1 2 2 5e]
.check.match["raze encoded[holes;policy`fill]";0 1 0 1 5e]
.check.match["where null .kiln.predict[learnt[holes;policy`fill];holes]";enlist 0]
.check.close["raze encoded[([]a:1 0n 3 7f;y:1f);as[`change],one[`nulls;`drop]]";-1 1e]
.check.close["raze encoded[([]a:1 0n 3 7f;y:1f);as[`change],one[`nulls;`fill]]";"e"$standard 0 2 4]
.check.close["raze encoded[([]a:1 0n 3 7f;y:1f);as[`change],one[`nulls;`mean]]";0 -1 1e]
.check.fails["learnt[([]a:2#0n;y:1f);one[`nulls;`mean]]";"*`a has no value in the training rows"]
counts:{[t;opts] first each .kiln.fit[linear[1;`mse];t;opts,`epochs`quiet!(1;1b)]`rows`skipped`dropped}
.check.match["counts[update y:1 0n 0n 1 1 1 from holes;policy`drop]";1 2 3]
.check.fails["learnt[([]a:1 2;y:1 0w);none]";"*column `y, has an infinity at row 1"]

/ Windows
w:([]g:`p`q`p`p`q`p`q;time:1 1 2 3 3 4 5;a:1 10 2 3 20 4 30;y:1f)
windowed:`x`by`time`window`encode!(`a;`g;`time;3;enlist[`a]!enlist`raw)
m:learnt[w;windowed]
.check.match["inputs[m;w]";"e"$enlist''[(1 2 3;2 3 4;10 20 30)]]
.check.match["where not null .kiln.predict[m;w]";3 5 6]
.check.close[".kiln.predict[m;`g xasc w]";.kiln.predict[m;w]iasc w`g]
.check.match["raze each encoded[update a:0N from w where i=2;windowed,one[`nulls;`drop]]";"e"$(1 3 4;10 20 30)]
.check.match["ready[learnt[update h:0000011b from w;windowed,`by`window!(`g`h;2)];update h:0000011b from w]";2 3 4]
.check.match["counts[update y:0n from w where i<4;windowed]";2 4 0]
.check.fails["inputs[m;reverse w]";"*column `time is out of order at row 2, within its group*"]
.check.fails["learnt[reverse w;`window _ windowed]";"*out of order*"]
.check.fails["learnt[update time:0N from w where i=1;windowed]";"*a null at row 1"]
.check.fails["learnt[w;windowed,one[`window;5]]";"*no row is left to train on*7 too few rows before them*"]

/ The split. The mean of `a tells which rows trained.
sorted:([]g:`p`p`p`p`q`q`q`q;time:2024.01.01+0 1 2 3 0 1 2 3;a:1 2 4 8 16 32 64 128f;y:1f)
trained:{[opts] first first exec mean from .kiln.encoding learnt[sorted;one[`x;`a],opts]}
.check.close["trained one[`validate;.25]";avg 1 2 4 8 16 32]
.check.close["trained`validate`time!(.25;`time)";avg 1 2 4 16 32 64]
.check.close["trained`validate`time!(.125;`time)";avg 1 2 4 16 32 64]
.check.close["trained`validate`time`by`gap!(.25;`time;`g;1)";avg 1 2 16 32]
.check.close["trained`validate`time`by`gap!(.25;`time;`g;2D)";avg 1 16]
.check.close["trained`validate`by`gap!(sorted;`g;1)";avg 1 2 4 16 32 64]
.check.fails["trained`validate`time`by`gap!(.25;`time;`g;3)";"*leave none of the 8 rows to train on"]
.check.fails["trained`validate`gap!(.25;1D)";"*needs the option time*"]
.check.fails["trained one[`gap;1]";"*gap needs the option validate"]
.check.fails["trained one[`validate;update a:0n from sorted]";"*column `a of validate has a null at row 0*"]

/ The encoding stays, and a failed fit leaves none
m:learnt[t;none]
quietly[m;update a*100 from t;none];
.check.close["first first exec mean from .kiln.encoding m";22f]
.check.fails["quietly[m;t;one[`x;`a]]";"*first fit, which had another x*"]
m:linear[2;`mse]
.check.fails["quietly[m;t;none]";"*need 1 output a row, and for 3 rows the network gives 3 x 2"]
.check.fails[".kiln.encoding m";"*has not been fitted*"]
.check.fails["quietly[m;t;one[`epoch;1]]";"*unknown option `epoch; did you mean `epochs?"]

/ Memory is flat
m:learnt[t;none]; enumerated:update`domain$s from t
before:.runner.objects[]; before:.runner.objects[]
do[1000;.kiln.predict[m;enumerated];@[.kiln.predict[m];([]a:1 2);::]]
.check.match[".runner.objects[]-before";0]
.check.done[]
