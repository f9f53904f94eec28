/ Rank 1 never reaches the barrier.
.kiln.join enlist[`timeout]!enlist 4
if[me=1;while[1b;til 1000]]
.check.fails[".kiln.barrier[]";"*lost contact*Timed out*"]
