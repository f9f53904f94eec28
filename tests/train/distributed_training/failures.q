/ What goes wrong on one rank is an error on both. The caller sets writesLogs.
.kiln.join[];
new:{model[1;plain 1;`mse;(`sgd;.1)]}
options:quiet,`x`y`epochs!(`a`s;`y;4)
fit:{[data;more] .kiln.fit[m::new[];data;options,more]}
.check.fails["fit[t;enlist[`batchsize]!enlist 8+me]";"*disagree*batchsize 8*batchsize 9"]
.check.fails["fit[me _t;()!()]";"*tables differ in column `a"]
layers:((`linear;0N;8);`tanh`relu me;(`linear;8;1))
.check.fails[".kiln.fit[model[1;layers;`mse;(`sgd;.1)];t;options]";"*disagree*tanh*relu*"]
.check.fails[".kiln.fit[model[1;plain 1;`mse;(`sgd;.1+me)];t;options]";"*disagree*lr 0.1*lr 1.1"]
.check.fails[".kiln.run(new[];(9+me;1)#1e;(9+me;1)#1e)";"*disagree*9 x 1*10 x 1*"]
.check.fails["fit[t;enlist[`epochs]!enlist 1 -1 me]";("*rank 1 failed: *epochs*";"*epochs*")me]
.check.match["count fit[t;enlist[`callback]!enlist{if[me&2=x`epoch;:`stop]}]";2]
.check.fails["fit[t;enlist[`callback]!enlist{if[me;'\"oops\"]}]";"*oops*"]
interrupt:{[row] if[me;system"kill -2 ",string .z.i]}
.check.fails["fit[t;enlist[`callback]!enlist interrupt]";"*interrupted*"]
.check.true"same weights m"
.check.fails[".kiln.fit[m;me _t;options]";"*disagree*101 rows*100 rows*"]
poisoned:{[output;target] .kiln.mul(.kiln.mean output;1 0n me)}
.check.fails["fit[t;enlist[`loss]!enlist poisoned]";"*not finite*"]
.check.true"same weights m"

/ Rank 1's backward pass fails, since what it needs has been overwritten.
spoilt:{[output;target] e:.kiln.Exp output;if[me;.kiln.mul(e;2;::)];.kiln.mean e}
.check.fails["fit[t;enlist[`loss]!enlist spoilt]";"*inplace*"]
.check.true"same weights m"
logged:$[writesLogs;enlist[`tensorboard]!enlist`$":log",string me;()!()]
.check.match["count fit[t;logged,enlist[`quiet]!enlist 0b]";4]
