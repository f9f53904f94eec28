/ Rank 1 dies before rank 0 has come.
if[(me=1)&starts=1;@[.kiln.join;enlist[`timeout]!enlist 2;::];system"touch died";die[]]
while[not count key`:died;system"sleep .1"]
join[];
