/ Counts the ticks in the log, so that a feed can go on from there.
logged:0
upd:{[table;x] if[table=`trade;logged+:count first x]}
-11!h".u `i`L";
