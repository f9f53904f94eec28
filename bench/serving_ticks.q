/ The quotes that the serving benchmarks score. They have one time, so they can be sent repeatedly.
quotesOf:{[n;symbols]
  bid:100+n?1f;
  ([]time:n#0D09:30;sym:n?`$"S",/:string til symbols;bid;ask:bid+.01+n?.05;bidsize:1+n?1000;asksize:1+n?1000)}
