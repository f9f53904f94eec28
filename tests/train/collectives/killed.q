/ The caller kills rank 1 once both have joined.
.kiln.join enlist[`timeout]!enlist 60
-2"joined";
.check.fails["do[1000000;.kiln.allreduce[1000000#1e;`sum]]";"*lost contact*join again"]
.check.fails[".kiln.barrier[]";"*lost contact*"]
.check.match[".kiln.world[]`size";2]
.kiln.leave[]
.check.match[".kiln.allreduce[1;`sum]";1]
