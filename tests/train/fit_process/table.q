/ Seeds q and Kiln, and makes a table.
system"S 1"; .kiln.seed 1;
t:update y:a+(s=`u)+200?1f from([]time:2024.01.01D0+0D01*til 200;a:200?1f;s:200?`u`v)
