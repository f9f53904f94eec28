/ Times single calls of .kiln.score, and writes the raw vectors that scoring_peers.py reads.
timeCall:{[plan;x] start:.z.p; .kiln.score[plan;x]; .z.p-start}
timeNothing:{[x] start:.z.p; .z.p-start}

/ `file` gives the path for a suffix.
writeSample:{[file;seconds;plan;inputs;outputs]
  passes:();
  deadline:.z.p+"j"$1e9*seconds;
  while[.z.p<deadline;passes,:enlist timeCall[plan]each inputs];
  vectors:("e"$(raze/)outputs;"j"$raze passes;"j"$timeNothing each til 1000);
  / A serialised vector has 14 bytes before its items.
  {[path;vector] path 1:14_-8!vector}'[file each(".outputs";".times";".clock");vectors];}
