/ Reads the scores in the logs into `signal`.
signal:([]time:0#0Nn;sym:0#`;day:0#0Nd;row:0#0;score:0#0f)
upd:{[table;x] if[table=`signal;table insert x]}
{-11!(first -11!(-2;x);x)}each` sv'`:logs,'asc key`:logs;

/ For a list of each day's scores: whether the ticks, the nulls and the values are right.
verdict:{[file;day;scores]
  ticksOf:{[file;d;n] select time,sym,day:d,row:i from n#get file}file;
  ((delete score from signal)~raze ticksOf'[day+til count scores;count each scores];
    null[signal`score]~null raze scores;
    1e-4>max abs signal[`score]-raze scores)}
