/ Rank 1 dies in the third epoch.
kill:enlist[`callback]!enlist{if[me&3=x`epoch;system"kill -9 ",string .z.i]}
.check.fails["fitted resuming,kill";"*lost contact*"]
