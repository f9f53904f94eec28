/ An awkward table of trades, and models with state that are fitted to it, for the tests of plans.
seed:1^"J"$getenv`KILN_SEED
.kiln.seed seed; system"S ",string seed;

one:{[name;item] enlist[name]!enlist item}
flat:{[x] "f"$(raze/)$[98h=type x;value flip x;99h=type x;value x;x],()}
near:{[x;y] x:flat x; y:flat y; $[null[x]~null y;all 1e-4>=0^abs[x-y]%1+abs y;0b]}
scratchFile:{[] hsym`$first system"mktemp"}

/ cond is a column of strings that no model reads. lot is too large for a float to hold exactly.
n:600
trade:([]time:0D09:30+0D00:00:01*til n;sym:n?`a`b`c`d;cond:n?("";"X";"FT");px:100+sums -.5+n?1f;
  size:1i+n?1000i;side:n?"BS";venue:n?`N`Q`Z;lot:(n?50)+9007199254740993)
trade:update book:flip n?/:3#1e,y:px+n?1f from trade

batchfirst:one[`batchfirst;1b]
lastStep:(`laststep;(`linear;0N;1))
layers:`lstm`flat`convolution!(
  enlist[(`lstm;0N;9;`layers`batchfirst!(2;1b))],lastStep;
  (`flatten;(`linear;0N;40);`relu;(`linear;0N;1));
  ((`transpose;1;2);(`conv1d;0N;5;3;1;1);`relu;`flatten;(`linear;0N;1)))
roles:`x`y`by`time`window`epochs`quiet!(`px`size`side`venue`lot`book;`y;`sym;`time;5;1;1b)

/ `name` is a key of `layers`.
fitted:{[name;data;opts]
  net:.kiln.module .kiln.seq`sequential,layers name;
  m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`adam;net;.01));
  .kiln.fit[m;data;roles,opts];
  m}
