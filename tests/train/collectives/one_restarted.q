/ Rank 1 dies after joining, and rank 0 joins again.
join[];
if[starts=1;$[me=1;die[];@[.kiln.barrier;::;join]]]
