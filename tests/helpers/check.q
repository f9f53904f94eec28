/ Assertions for q tests. A test loads this file, makes its checks, and ends with .check.done[].
/ Code under test is given as a string, so that a failure can show it and an error is one failure.

.check.passed:0
.check.failed:0

.check.record:{[code;ok;detail]
  $[ok;.check.passed+:1;[.check.failed+:1;-1"FAILED ",code;-1"  ",detail[]]];}

/ (1b;result) or (0b;error message)
.check.attempt:{[code] @[{(1b;value x)};code;{(0b;x)}]}

.check.outcome:{[attempt] $[attempt 0;.Q.s1 attempt 1;"'",attempt 1]}

.check.compare:{[same;code;expected]
  attempt:.check.attempt code;
  ok:$[attempt 0;same[attempt 1;expected];0b];
  .check.record[code;ok;{[a;e;ignored]"expected ",.Q.s1[e],", got ",.check.outcome a}[attempt;expected]]}

/ Same shape and types, with reals and floats allowed to differ by rounding.
.check.near:{[x;y]
  $[not type[x]=type y;0b;
    not count[x]=count y;0b;
    99h=type x;$[key[x]~key y;.check.near[value x;value y];0b];
    98h=type x;.check.near[flip x;flip y];
    0h=type x;all 1b,.check.near'[x;y];
    abs[type x]in 8 9h;.check.nearNumbers[x;y];
    x~y]}

.check.nearNumbers:{[x;y]
  tolerance:$[8h=abs type x;1e-5;1e-9];
  finite:(not null x)&(not null y)&(0w>abs"f"$x)&0w>abs"f"$y;
  all(x=y)|finite&abs[x-y]<=tolerance*1+abs y}

/ .check.match["1+1";2]
.check.match:.check.compare[~]

/ .check.close["sqrt 2e";1.41421356]
.check.close:.check.compare[.check.near]

/ .check.true["1<2"]
.check.true:.check.match[;1b]

/ Only * is special in the pattern, and it may come any number of times, which like does not allow.
.check.glob:{[text;pattern]
  star:pattern?"*";
  if[star=count pattern;:text~pattern];
  if[not(star#pattern)~star sublist text;:0b];
  rest:(star+1)_pattern;
  any .check.glob[;rest]each(star+til 1+count[text]-star)_\:text}

/ .check.fails["1+`a";"type"]: the code signals an error whose message fits the pattern.
.check.fails:{[code;pattern]
  attempt:.check.attempt code;
  ok:$[attempt 0;0b;.check.glob[attempt 1;(),pattern]];
  .check.record[code;ok;{[a;p;ignored]"expected '",p,", got ",.check.outcome a}[attempt;pattern]]}

.check.done:{[]
  -1 string[.check.passed]," passed, ",string[.check.failed]," failed";
  exit$[.check.failed;1;0]}
