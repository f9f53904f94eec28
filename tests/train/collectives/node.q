/ What the scripts for two nodes start with.
join:{.kiln.join enlist[`timeout]!enlist 60}
die:{system"kill -9 ",string .z.i}
/ How many times this rank has been started, this time included.
starts:count system"echo >>starts",string[me],"; cat starts",string me
