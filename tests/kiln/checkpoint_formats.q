/ Files that earlier releases wrote must load for ever. Never write these again: add new ones.
\l check.q
\l kiln.q

kept:{.kiln.load`$":kiln/formats/",x,".safetensors"}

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

.check.done[]
