/ Values that a careless script might pass, for the sweeps. Sizes are small or absurd, never merely
/ large, so that every call is either quick or refused.

system"S ",$[count chosen:getenv`KILN_SEED;chosen;"1"]

.odd.data:(::;();0b;1b;0x00;0xff;"a";"";"text";0h;-1h;0Nh;2i;0Ni;0Wi;
  0;1;2;3;-1;-2;-7;100;0N;0W;-0W;1000000000000;-1000000000000;4611686018427387904;
  0e;.5e;0Ne;0f;.5;2f;-1.5;1e300;0n;0w;-0w;
  `;`a;`float;`long;`cfloat;`half;`sparse;`grad;`cpu;`sum;`weight;`0;`linear;`relu;`sgd;`ce;`ones;
  2000.01.01;2000.01m;2000.01.01D;0D01;12:00;12:00:00;12:00:00.000;0Nz;0Ng;
  `long$();`float$();`symbol$();01b;0x0102;1 2h;1 2i;enlist 0;enlist 2;0 1;1 0;0 0;2 3;-1 -1;0N 1;
  0W 0W;1 2 3;2 2 2 2;0 1000000000000;1 2e;1 2 3e;.5 0n 0w;`a`b;`float`grad;2#2000.01.01;
  2 2#1 2 3 4;2 2#1 2 3 4e;2 3#0n;2 2#0f;2 2 2#1e;2#enlist 0#0e;(1 2;3 4 5);(1;2.5);(`a;1);
  enlist(`a;1);((`p;2);(`dim;0));enlist();enlist enlist 1 2;100 enlist/1;
  ()!();`a`b!1 2;`a`b!(1 2e;3e);1 2!3 4;([]a:1 2;b:3 4f);([]a:0#0);([k:1 2]v:3 4);
  `.odd.domain?`x`y;sum;{x};+[1];(+/))

/ Fresh handles of every class, and tensors of every awkward sort.
.odd.handles:{[]
  stale:tensor 1; free stale;
  net:{module seq(`sequential;(`linear;2;2);`relu)};
  parts:{(x;loss`mse;opt(`adam;x))};
  ready:model parts net[]; train(ready;3 2#1e;3 2#2e); test(ready;3 2#1e;3 2#2e);
  (stale;tensor(::);tensor();tensor 2e;tensor 1;tensor 0N -1;tensor 0 1;tensor 01b;tensor 1 2e;
   tensor(1 2e;`grad);mul(tensor(2 2#1e;`grad);2);tensor 2 2#1 2 3 4e;tensor 2 2#0n;tensor 2 2#7;
   tensor(2 2#1e;`half);tensor(2 2#1e;`cfloat);tensor(2 2#1 0e;`sparse);tensor(`ones;1 2 3 3);
   tensor(`zeros;2 0 2);expand(tensor 1e;2 2);vector();vector(1 2e;2 2#1);dict`a`b!(1 2e;3 4e);
   module`relu;loss`ce;opt`sgd;ready;model parts net[]),parts net[]}

/ An error names its function, and has no C++ in it.
.odd.rawWords:("c10::";"std::";"at::";"INTERNAL ASSERT";".cpp:";"bad any_cast";"_M_range")
.odd.isReadable:{[name;message]
  named:(message~"stale pointer")|message like string[name],": *";
  named&not any{0<count x ss y}[message]each .odd.rawWords}

/ A call may have changed these.
.odd.resetSettings:{[]
  dtype`float;
  setting each((`threads;1);(`deterministic;0);(`alloptions;1b);(`complexfirst;1b);(`stackframe;0b));}

/ Some functions write files, so the sweeps work in a folder of their own.
.odd.enterScratch:{[] .odd.scratch::first system"mktemp -d"; system"cd ",.odd.scratch;}
.odd.leaveScratch:{[] system"cd /"; system"rm -r '",.odd.scratch,"'";}

/ With KILN_TRACE set, each call is printed first: the last line then names one that crashed.
.odd.tracing:0<count getenv`KILN_TRACE
.odd.trace:{[name;argument] if[.odd.tracing;-2 string[name]," ",.Q.s1 argument];}
