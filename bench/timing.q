/ Times single calls, and writes the raw vectors that native_peers.py reads.
timeCall:{[plan;x] start:.z.p; .kiln.score[plan;x]; .z.p-start}
timeNothing:{[x] start:.z.p; .z.p-start}

/ The times that `pass` gives, for as many passes as start within so many seconds.
timesFor:{[seconds;pass]
  passes:();
  deadline:.z.p+"j"$1e9*seconds;
  while[.z.p<deadline;passes,:enlist pass[]];
  raze passes}

/ `file` gives the path for a suffix.
writeTimes:{[file;outputs;times]
  vectors:("e"$(raze/)outputs;"j"$times;"j"$timeNothing each til 1000);
  / A serialised vector has 14 bytes before its items.
  {[path;vector] path 1:14_-8!vector}'[file each(".outputs";".times";".clock");vectors];}

writeSample:{[file;seconds;plan;inputs;outputs]
  writeTimes[file;outputs;timesFor[seconds;{[plan;inputs;ignored] timeCall[plan]each inputs}[plan;inputs]]]}
