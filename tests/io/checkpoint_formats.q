/ Files that earlier releases wrote must load for ever. Never write these again: add new ones.
\l helpers/check.q
\l kiln.q

kept:{.kiln.load`$":io/formats/",x,".safetensors"}

.check.match[".kiln.dict kept\"1-dictionary\"";`z`a`flags!(1.5 0n -0w;(1 2;3 0N);101b)]

/ A linear layer with a frozen bias, relu, and batch normalization in evaluation mode.
net:kept"1-module"
.check.match[".kiln.childnames net";`fc`act`norm]
.check.match[".kiln.dict .kiln.parms net";`fc.weight`fc.bias`norm.weight`norm.bias!((1 2e;3 4e);1 -20e;1 1e;0 0e)]
.check.match[".kiln.gradflag each .kiln.parm each net{(x;y)}/:`fc.weight`fc.bias";10b]
.check.match[".kiln.training .kiln.child(net;`norm)";0b]
/ relu gives 4 0, the running means are 2 -3, the variances 3 8, and eps is 1.
.check.close[".kiln.evaluate(net;enlist 1 1e)";enlist 1 1e]

/ SGD with a rate of .5 and a momentum of .25, after one step from 1 2 with a gradient of 2 4.
o:kept"1-optimizer"
w:.kiln.parm(o;`0)
.check.match[".kiln.tensor w";0 0e]
.check.match[".kiln.backward .kiln.Sum w; .kiln.step o; .kiln.tensor w";"e"$neg .5*1+.25*2 4]

/ Fitted with a rate of 0, by sym, in windows of 2. px has mean 2 and deviation 1, and ret 20 and 10.
/ The weights for (px;other;a;b) are 1 0 2 4 for the earlier row, and 8 0 16 32 for the later.
m:kept"1-fitted"
t:([]sym:`b`new`b`new;time:2025.01.01D+til 4;px:3 2 4 1f)
.check.close[".kiln.predict[m;t]";0n 0n,20+10f*(1+4+16+32;-8)]
t:update ret:1f from t
.check.match["exec epoch from .kiln.fit[m;t;`resume`epochs`quiet`validate!(1b;3;1b;t)]";1 2 3]

/ Fitted with a rate of 0. px has mean 2 and deviation 1, and y 20 and 10. lot was always 100, venue `N,
/ and the raw column of odd name 3. The weights for (px;lot;other;N;raw) are 1 2 4 8 16.
t:flip(`px`lot`venue,`$"gr\366\337e")!(3 1f;100 900;`N`Q;3 7f)
.check.close[".kiln.predict[kept\"2-constants\";t]";20+10f*1 -1+8+16*3]

/ So large an encoding has its lists in tensors. The file is kept compressed. Its two categories are
/ each 600,000 bytes long, and their weights are 1 and 2.
unpacked:first system"mktemp"
system"gzip -dc io/formats/2-categories.safetensors.gz >",unpacked;
.check.close[".kiln.predict[.kiln.load`$\":\",unpacked;([]name:(`$600000#'\"ab\"),`new)]";1 2 0f]
hdel`$":",unpacked;

/ A plan that had scored 91 rows, and the model that it was compiled from. One group is not prepared.
\l io/formats/plan_cases.q
plan:.kiln.load`:io/formats/1.plan
expected:91_.kiln.predict[kept"2-model-of-plan";ticks[0;120]]
.check.match["`scored`short`groups`waiting#.kiln.health plan";`scored`short`groups`waiting!79 12 3 1]
.check.true"all 1e-4>abs expected-.kiln.score[plan;value flip ticks[91;29]]"
plan:.kiln.load`:io/formats/1.plan
.kiln.swap[plan;.kiln.compile[kept"2-model-of-plan";::]];
.check.true"all 1e-4>abs expected-.kiln.score[plan;ticks[91;29]]"
.check.true"not any null expected"

.check.done[]
