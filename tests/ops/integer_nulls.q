/ Where integers meet floating-point arithmetic, their nulls and infinities keep their meaning.
\l helpers/check.q
\l kiln.q
is:.check.match;true:.check.true

is["(.kiln.mul(1 0Ni;1.5);.kiln.add(1 0Nh;1 1f);.kiln.Div(1 0N;2))";(1.5 0Ne;2 0n;.5 0Ne)]
is["(.kiln.Div(1 2i;0N);.kiln.mul(0Nh;1.5);.kiln.pow(2 3e;0N))";(0N 0Ne;0n;0N 0Ne)]
is["(.kiln.mul(0W -0Wi;.5);.kiln.Sqrt 4 0W;.kiln.clamp(0w 1;-0W;0W))";(0W -0We;2 0We;0w 1)]
is[".kiln.tensor .kiln.mul(.kiln.tensor 1 0N;.kiln.tensor 2 2f)";2 0n]
is[".kiln.tensor .kiln.Exp .kiln.tensor 0 0Ni";1 0Ne]
is[".kiln.mul(.kiln.transpose .kiln.tensor(1 2;0N 4);.5;out:.kiln.tensor 0#0e); .kiln.tensor out";(.5 0Ne;1 2e)]
is["x:.kiln.tensor 2 2f; .kiln.mul(x;1 0N;::); .kiln.tensor x";2 0n]
is["x:.kiln.tensor 2 2f; .kiln.aten(`add_;x;1 0Nh); .kiln.tensor x";3 0n]
is["(.kiln.mul(2 2f;1 0N;::);.kiln.aten(`cat;(1 0N;2 3f)))";(2 0n;1 0n 2 3)]
is[".kiln.aten(`softmax;(0 0;0 0N);1;`double)";(.5 .5;0n 0n)]
is["x:.kiln.tensor(1 2f;`grad); .kiln.backward(.kiln.mul(x;2);1 0N); .kiln.grad x";2 0n]
is[".kiln.evaluate(.kiln.module(`residual;.kiln.seq(`sequential;`sigmoid));0 0N)";.5 0Ne]
is[".kiln.tensor .kiln.loss(.kiln.loss`pairwise;enlist 1 0N;enlist 1 2f)";enlist 0n]

/ Integer arithmetic, comparisons and bits are as they were.
is["(.kiln.add(1 0Ni;1);.kiln.Sum 1 0N;.kiln.lt(1 0N;.5))";(2 -2147483647i;-0W;01b)]
is[".kiln.aten(`view;enlist 0Ni;`float)";enlist 0e]

/ Whatever gives floats from integers gives the same from the reals that they stand for.
attempt:{[f;arguments] @[f;arguments;{(::)}]}
isFloating:{[result] $[0h=type result;all .z.s each result;abs[type result]in 8 9h]}
agrees:{[f;arrange;integers]
  .kiln.seed 1; result:attempt[f;arrange integers];
  .kiln.seed 1; expected:attempt[f;arrange"e"$integers];
  $[isFloating[result]&isFloating expected;.check.near["e"$result;"e"$expected];1b]}
reals:2 2#1.5 2 3 4e
arrangements:({x};{(x;1)};{(x;.5)};{(x;reals)};{(reals;x)};{(x;x)};{(reals;reals;x)};{(reals;x;reals)};{(x;reals;.5)})
samples:2 2#/:(1 0N 3 2;1 0N 3 2i;1 0N 3 2h)
disagreeing:{[functions] where not{[f] all raze agrees[f]/:\:[arrangements;samples]}each functions}

math:exec function from .kiln.help[`function]where summary like"As *",arity=1
true["200<count math"]
is["disagreeing math!.kiln math";0#`]

operators:`add`sub`mul`div`true_divide`atan2`hypot`xlogy`copysign`addcmul`lerp`logsumexp`sigmoid`sinc`deg2rad,
  `special_entr`fft_rfft`maximum`fmin`kron`float_power`logaddexp`clamp`floor_divide`dist`trapezoid
is["disagreeing operators!{[name;arguments] .kiln.aten name,$[0h=type arguments 0;arguments;enlist arguments]}@/:operators";0#`]

definitions:`sigmoid`tanh`softsign`tanhshrink`mul`pairwise`similar,((`zscore;1.;2.);(`lppool1d;1.5;2);(`cat;0))
layers:(first each definitions)!definitions
run:{[definition;inputs] .kiln.evaluate(.kiln.module enlist definition;inputs)}
is["disagreeing run@/:layers";0#`]
.check.done[]
