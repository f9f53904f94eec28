/ Rebuilding a module from its state, and cloning it.
\l helpers/library.q

e:(`symbol$())!()
states:{flip`depth`module`name`options`parms`buffers!flip x,\:enlist e}

/ Three states that ktorch wrote, with the results that it gave for them.
norm3:((1#`shape)!enlist 1#3;`weight`bias!(1 1 1e;0 0 0e))
tenth:((1#`p)!1#.1;e)
encoder:states(
  (0;`encoder;`;`encoderlayer`layers`layernorm!(`in`heads`dim!3 1 2;1;norm3 0);e);
  (1;`modulelist;`layers;e;e);
  (2;`encoderlayer;`0;`in`heads`dim!3 1 2;e);
  (3;`attention;`self_attn;`dim`heads`dropout!(3;1;.1);`in_proj_weight`in_proj_bias!(
    9 3#.26 -.28 -.05 -.06 .1 0 .62 .22 -.26 -.43 -.12 -.31 -.23 .03 .42 .38 -.69 .44 .2 .67 .47 -.64 -.67 -.34 .62 -.12 .3e;
    9#0e));
  (4;`linear;`out_proj;`in`out!3 3;`weight`bias!(3 3#.3 -.25 -.11 .27 -.54 .35 -.12 .29 .08e;0 0 0e));
  (3;`linear;`linear1;`in`out!3 2;`weight`bias!(2 3#-.27 .57 -.24 .43 .01 -.3e;.3 -.31e));
  (3;`drop;`dropout),tenth;
  (3;`linear;`linear2;`in`out!2 3;`weight`bias!(3 2#.21 -.2 -.08 -.68 -.34 .38e;-.17 .7 .57e));
  (3;`layernorm;`norm1),norm3;
  (3;`layernorm;`norm2),norm3;
  (3;`drop;`dropout1),tenth;
  (3;`drop;`dropout2),tenth;
  (1;`layernorm;`norm),norm3)
.check.close["evaluate(module encoder;2 1 3#1 2 4 0 -1 3e)";
  2 1 3#-1.189034 1.257566 -.0685311 -1.190288 -.06621503 1.256503e]
.check.match["1_state(module encoder;0b)";1_encoder]

tokens:states(
  (0;`sequential;`;e;e);
  (1;`embedseq;`0;`rows`cols`length!3 4 2;e);
  (2;`embed;`tok;`rows`cols!3 4;(1#`weight)!enlist 3 4#1.27 0 -1.1 .6 .7 -.8 1.54 1.47 1.6 -1.53 1.02 -.2e);
  (2;`embedpos;`pos;`rows`cols!2 4;(1#`pos)!enlist 1 2 4#0e);
  (1;`residual;`1;e;e);
  (2;`sequential;`q1;e;e);
  (3;`selfattention;`0;`dim`heads!4 2;e);
  (4;`linear;`in;`in`out!4 12;`weight`bias!(
    12 4#.3 .01 -.04 -.02 .08 .24 .08 .15 -.45 .36 .44 .41 .37 -.36 -.19 .44 -.38 .45 -.39 -.35 .24 -.36 -.11 .36e,
      .4 .47 -.1 -.39 .49 -.11 -.21 .12 -.35 .33 .31 -.4 -.41 -.04 .21 -.01 -.25 .01 -.47 -.35 -.33 .41 .44 -.17e;
    .02 .22 .06 -.25 .29 .31 -.03 -.06 .45 .44 -.28 .49e));
  (4;`drop;`drop;(1#`p)!1#0.;e);
  (4;`linear;`out;`in`out!4 4;`weight`bias!(
    4 4#.12 -.33 .27 -.37 .46 -.32 .14 .15 .12 .41 -.21 -.21 -.43 -.02 -.24 .02e;-.1 .17 .43 .15e)))
.check.close["evaluate(module tokens;enlist 2 0)";
  1 2 4#1.426982 -1.659345 1.553661 .3107932 1.100065 -.1282558 -.5657164 1.107131e]

recurrent:states(
  (0;`recur;`;e;e);
  (1;`gru;`gru;`in`hidden!1 2;`weight_ih_l0`weight_hh_l0`bias_ih_l0`bias_hh_l0!(
    6 1#-.23 -.35 -.62 .59 -.13 .14e;6 2#.03 -.45 .4 .4 .04 -.4 -.3 .01 -.4 -.39 -.11 -.2e;
    .17 -.19 -.09 -.27 -.65 .62e;.13 .63 -.11 -.18 -.66 -.27e)))
.check.close["evaluate(module recurrent;2 1 1#1 2e)";
  (2 1 2#-.5610164 .255959 -.7702802 .37299e;1 1 2#-.7702802 .37299e)]
.check.match["state(module recurrent;0b)";recurrent]

/ A damaged state is refused, so that no parameter is left without values.
.check.fails["module -1_encoder";"module: the state lacks the row for `norm of encoder"]
.check.fails["module first encoder";"module: the state lacks the row for `layers of encoder"]
.check.fails["module tokens 0 1 3 2";"module: the row for the built-in embed `tok must come here*"]
damaged:{[row;column;cell] flip @[flip tokens;column;@[;row;:;cell]]}
.check.fails["module damaged[6;`options;`dim`heads`dropout!(4;2;.5)]";"module: the options of the built-in `drop differ*"]
.check.fails["module damaged[2;`parms;e]";"module: the state of embed lacks `weight"]
.check.fails["module damaged[2;`parms;(1#`weight)!enlist 2 2#1e]";"module: `weight of embed must be 3 x 4, got 2 x 2"]
.check.fails["module damaged[2;`parms;(1#`weight)!enlist 3 4#1]";"module: `weight of embed cannot hold long values"]

/ What six columns cannot say takes a further one.
six:`depth`module`name`options`parms`buffers
net:{module(`sequential;enlist(`linear;`a;2;2);enlist(`batchnorm1d;`b;2);`drop`c)}
copies:{(module state x;clone x)}
flags:{{gradflag parm(x;y)}[x]each parmnames x}
.check.match["cols state net[]";six]
{[type1]
  m::net[]; to(m;type1);
  .check.match["cols state m";six,$[type1=`double;();`dtypes]];
  .check.match["{dtype parm(x;`a.weight)}each copies m";2#type1];
  .check.match["state each copies m";2#enlist state m]}each`double`half;
m:net[]; freeze(m;`a.bias)
.check.match["flags each copies m";2#enlist 1011b]
m:net[]; training(child(m;`c);0b)
.check.match["{(training x;training child(x;`c))}each copies m";2#enlist 10b]
m:module enlist(`embed;2 2#1e;1b); unfreeze m
.check.match["flags each copies m";2#enlist 1#1b]
m:module enlist(`parmdict;`a`b`c!(1 2e;tensor(3 4e;`grad);tensor(5 6e;`cfloat)))
.check.match["flags each copies m";2#enlist 010b]
.check.match["{tensor parm(x;`c)}each copies m";2#enlist(5 6e;0 0e)]

/ A copy shares nothing with its original, and shares within itself what the original did.
w:tensor 1 2e
m:module(`moduledict;enlist(`parmdict;`p;(`w;w));enlist(`parmdict;`q;(`w;w)))
.check.match["parmnames each copies m";2#enlist 1#`p.w]
.check.match["{parm(x;`q.w;7e);tensor parm(x;`p.w)}each copies m";2#enlist 7 7e]
.check.match["tensor w";1 2e]
.check.match["c:clone child(m;`p); parm(c;`w;9e); first exec options from module c";(1#`w)!enlist 9 9e]

draw:{tensor tensor(`rand;3)}
m:module encoder
.check.match["seed 1; copies m; draw[]";{seed 1; draw[]}[]]
.check.match["names clone net[]";`a`b`c]
.check.match["m:net[]; o:opt(`sgd;m); state[m]~state clone o";1b]
.check.match["t:tensor(1 2e;`grad); c:clone t; Neg(c;[]); (tensor t;tensor c;gradflag c)";(1 2e;-1 -2e;0b)]
.check.fails["clone 1 2";"clone: the argument must be a handle*"]
.check.done[]
