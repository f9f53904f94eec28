/ Keywords on lists and numbers. Their helpers are in .runner.

/ Other names for operators and derived functions
.q.and:(&)
.q.or:(|)
.q.mmu:($)
.q.get:value
.q.raze:(,/)
.q.sums:(+\)
.q.prds:(*\)
.q.mins:(&\)
.q.maxs:(|\)
.q.deltas:(-':)
.q.ratios:(%':)
.q.fills:(^\)
.q.hsym:-1!
.q.csv:","

.runner.isDictionary:{99h=type x}
.runner.isAtom:{(0h>type x)|99h<type x}

/ The items at some positions; for a dictionary, the entries.
.runner.at:{[x;positions] $[.runner.isDictionary x;key[x][positions]!value[x]positions;x positions]}

/ Applies a function of a list to a list, or to the values of a dictionary.
.runner.onValues:{[f;x] $[.runner.isDictionary x;key[x]!f value x;f x]}

.q.all:{$[(0h=type x)&0=count x;1b;min"b"$x]}
.q.any:{$[(0h=type x)&0=count x;0b;max"b"$x]}
.q.rand:{first 1?x}
.q.xlog:{log[y]%log x}
.q.xbar:{
  width:$[16h=abs type x;"j"$x;x];
  $[(abs[type x]within 17 19h)&abs[type y]within 12 19h;
      .z.s[$[abs[type y]in 12 16h;"n"$x;"j"$abs[type y]$x];y];
    (abs[type x]in 8 9h)&abs[type y]within 5 7h;width*("j"$y)div width;
    width*y div width]}

/ Order
.q.asc:{
  $[.runner.isDictionary x;key[x][order]!.z.s value[x]order:iasc value x;
    98h=type x;@[x iasc x;first key flip x;$[1=count flip x;`s;`p]#];
    `s#x iasc x]}
.q.desc:{.runner.at[x;idesc$[.runner.isDictionary x;value x;x]]}
.q.rank:{iasc iasc x}
.q.xrank:{(x*rank y)div count y}

/ Selection
.q.xprev:{[n;x] $[.runner.isAtom x;'"rank";.runner.onValues[{y til[count y]-x}n;x]]}
.q.prev:{1 xprev x}
.q.next:{-1 xprev x}
.q.rotate:{[n;x] $[0h<=type n;'"type";.runner.isAtom x;x;.runner.at[x;(n+til count x)mod count x]]}
.q.sublist:{[n;x]
  size:count x;
  $[.runner.isAtom x;x;
    0h>type n;$[n<0;n|neg size;n&size]#x;
    2<>count n;'"length";
    .runner.at[x;n[0]+til 0|n[1]&size-n 0]]}
.q.cut:{$[0h>type x;(x*til ceiling count[y]%x)_y;x _ y]}
.q.differ:.runner.onValues{
  $[.runner.isAtom x;1b;
    0=count x;0#0b;
    type[x]within 1 20h;1b,(1_x)<>-1_x;
    1b,not"b"$(1_x)~'-1_x]}

/ Sets
.q.except:{$[.runner.isAtom x;'"type";x where not x in$[.runner.isAtom y;enlist y;y]]}
.q.inter:{$[.runner.isAtom x;'"type";x where x in y]}
.q.union:{distinct x,y}
.q.cross:{
  $[.runner.isDictionary x;.z.s[key x;key y]!.z.s[value x;value y];raze((),x),/:\:(),y]}

/ Text
.runner.trim:{[f;x]
  $[.runner.isAtom x;x;type[x]in 0 77 98 99h;.z.s[f]each x;f x]}
.q.ltrim:.runner.trim{(null[x]?0b)_x}
.q.rtrim:.runner.trim{neg[reverse[null x]?0b]_x}
.q.trim:{ltrim rtrim x}

/ Statistics
.runner.sample:{present:sum not null x;present%present-1}
.q.svar:{$[98h=type x;.z.s each flip x;var[x]*.runner.sample x]}
.q.sdev:{sqrt svar x}
.q.scov:{(x cov y)*.runner.sample x+y}
.q.med:{
  $[.runner.isDictionary x;.z.s value x;
    98h=type x;.z.s each flip x;
    avg x iasc[x](count[x:(),x]-1 0)div 2]}
.q.avgs:{sums[0^"f"$x]%sums not null x}
.q.ema:{[weight;x]
  step:{[mean;weight;item] (item*weight)+mean*1-weight};
  step\["f"$first x;weight;x]}

/ Moving windows
.q.msum:{[n;x] .runner.onValues[{[n;x] total-0i^n xprev total:sums x}n;x]}
.q.mcount:{[n;x] n msum not null x}
.q.mavg:{[n;x] (n msum 0^"f"$x)%n mcount x}
.q.mdev:{[n;x] sqrt(n mavg x*x)-mean*mean:n mavg x:"f"$x}
.q.mmax:{[n;x] (n-1){(|':)x}/x}
.q.mmin:{[n;x] (n-1){(&':)x}/x}
