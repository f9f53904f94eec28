/ The file tells the first attempt, since the launchers may swap ranks for the second.
again:count key`:died
join[];
if[not again;if[me=1;system"touch died";die[]];while[1b;system"sleep .1"]]
