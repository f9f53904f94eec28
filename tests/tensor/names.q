/ Named dimensions, beyond the rules that ops/name_rules.q has from PyTorch.
\l helpers/names/checks.q

values:2 2 3#"e"$til 12
x:.kiln.named(values;`sym`time`level)
array:.kiln.tensor

/ Naming
gives["x";`sym`time`level]
gives[".kiln.named(x;`a``c)";`a``c]
gives[".kiln.named(x;::)";```]
gives[".kiln.tensor 1 2e";`]
gives[".kiln.named(1 2e;`time)";`time]
.check.true".kiln.alias(x;.kiln.named(x;`a`b`c))"
gives["x";`sym`time`level]
.check.fails[".kiln.named(x;`a`b)";"named: 2 x 2 x 3 needs 3 names, got 2"]
.check.fails[".kiln.named(x;`a`b`a)";"named: the name `a comes twice"]
.check.fails[".kiln.named(x;`a`b`float)";"named: `float is a dtype*"]
.check.fails[".kiln.named(.kiln.sparse x;`a`b`c)";"named: a sparse tensor cannot have names"]

/ Aligning
.check.match["array .kiln.align(x;`time`sym`level)";flip values]
.check.match[".kiln.size .kiln.align(x;`level`venue`sym`time)";3 1 2 2]
gives[".kiln.align(t[2;`time];x)";`sym`time`level]
.check.fails[".kiln.align(x;`time`sym)";"align: `level is missing from `time`sym"]
.check.fails[".kiln.align(t[2 2;`a`];`a`b)";"align: every dimension must have a name, got `a`"]
.check.fails[".kiln.align(x;`time`sym`level`sym)";"align: the name `sym comes twice"]

/ The bug that names are for, and the same refusal before anything is written.
swapped:.kiln.transpose(x;`sym;`time)
.check.fails[".kiln.add(x;swapped)";"add: the names `sym`time`level and `time`sym`level do not match*"]
.check.fails[".kiln.add(t[2 2;`a`];t[2;`a])";"*`a` and `a do not match: `a is at different places*"]
.check.fails[".kiln.mul(x;swapped;::)";"*do not match*"]
.check.fails[".kiln.add(x;x;swapped)";"add: the result has the names `sym`time`level, and would be written over `time*"]
.check.fails[".kiln.equal(x;swapped)";"*do not match*"]
.check.match["array x";values]

/ A name does what its index does.
same:{[form]
  indexed:value ssr/[form;("`sym";"`time";"`level");("(0)";"(1)";"(2)")];
  .check.match["plain ",form;plain indexed]}
plain:{[result] $[not .kiln.mapped result;result;`tensor=.kiln.class result;array result;.kiln.vector result]}
same each".kiln.",/:("Sum(x;`time)";"Sum(x;(`time;2);1b;`double)";"cumsum(x;`sym)";"Max(x;`time)";
  "sort(x;`time;1b)";"topk(x;1;`sym)";"Flip(x;(`sym;`level))";"roll(x;1;`time)";"unique(x;`time)";
  "renorm(x;2;`time;1)";"vnorm(x;2f;`time)";"fft(x;0N;`time)";"Cross(x;x;`level)";"argmax(x;`sym)";
  "tensordot(x;x;(`sym;`level);(`time;`level))";"softmax(x;`time)";"softmax(x;`time;`double)";
  "logsoftmax(x;enlist[`dim]!enlist`sym)";"glu(x;`time)";"normalize(x;2;`time)";"narrow(x;`time;1;1)";
  "index(x;`level;2 0)";"tensor(x;`level;1)";"permute(x;(`level;`sym;`time))";"unsqueeze(x;`time)";
  "cat((x;x);`time)";"cat(.kiln.vector(x;x);`level)";"stack((x;x);`time)";"stack((x;x);`sym)";
  "dequantize .kiln.quantize(x;`int8;`time)";"restore(x;`level)";"gather(x;`time;2 1 3#1 0)";
  "cummax(x;`time)";"split(x;1;`time)";"aten(`movedim;x;`level;`sym)";"diff(x;1;`level)";"aten(`cumprod;x;`time)";"aten(`amax;x;(`sym;`level))";
  "aten(`unsqueeze;x;`time)";"aten(`stack;(x;x);`level)";"aten(`flatten;x;`sym;`time)";
  "aten(`cumsum;x;enlist[`dim]!enlist`time)");
.check.match["array .kiln.Sum(x;`sym`level)";24 42e]
.check.match["y:.kiln.named(values;`a`b`c); .kiln.batch(y;(2;`c)); .kiln.size y";2 2 2]
.check.fails[".kiln.Sum(x;`tmie)";"Sum: there is no dimension `tmie among `sym`time`level"]
.check.fails[".kiln.narrow(x;`tmie;0;1)";"narrow: there is no dimension `tmie among*"]
.check.fails[".kiln.narrow(values;`time;0;1)";"narrow: dim must be a long*"]
.check.fails[".kiln.topk(x;`time)";"topk: k must be a long*"]
.check.match[".kiln.dtype .kiln.Sum(x;`double)";`double]

/ Every function that goes item by item keeps them.
keeps:{[form;name] gives[".kiln.",string[name],form;`sym`time`level]}
keeps[" x"]each`Abs`Not`angle`ceil`digamma`erf`finite`frac`inf`nan`neginf`posinf`round`sgn`sigmoid,
  `tanh`relu`relu6`elu`selu`softplus`softsign`hardtanh`leakyrelu`logsigmoid`gelu`silu`nantonum;
keeps["(x;x)"]each`add`sub`mul`Div`fmod`remainder`atan2`xor`pow`fpow`close`eq`ne`fmax`fmin`maximum;
keeps["(2;x)"]each`add`pow`lt;
keeps["(x;1;2)"]each`clamp`threshold;
keeps["(x;x;.5)"]`lerp;
keeps["(.kiln.gt(x;1);x;0e)"]`Where;
keeps["(x;.kiln.gt(x;1);0)"]`maskedfill;
gives[".kiln.mvlgamma(t[2;`a];1)";`a]
gives[".kiln.squeeze(x;`time)";`sym`time`level]
gives[".kiln.cat((.kiln.tensor values;x);`time)";`sym`time`level]
.check.fails[".kiln.aten(`index_select;.kiln.tensor values;`time;.kiln.named(0 1;`time))";"*dim must be*"]
gives[".kiln.permute(x;`level`sym`time)";`level`sym`time]
gives[".kiln.transpose t[2 3;`a`b]";`b`a]
gives[".kiln.meanstd(x;`time)";``sym`level]
gives[".kiln.quantile(x;.5;`time)";`sym`level]
gives[".kiln.cat(x;.kiln.named(\"f\"$values;::))";`sym`time`level]
gives["leading .kiln.broadcast(t[3;`level];x)";`sym`time`level]
gives[".kiln.sumto(x;1 3)";`time`level]
.check.fails[".kiln.broadcast(x;swapped)";"*do not match*"]

/ In place, and into an output
changed:{[change] y:.kiln.named(2 1 2#1e;`a`b`c); change y; y}
gives["changed{.kiln.transpose(x;`a;`c;1b)}";`c`b`a]
gives["changed{.kiln.squeeze(x;`b;1b)}";`a`c]
gives["changed{.kiln.aten(`transpose_;x;`a;`b)}";`b`a`c]
gives["changed{.kiln.aten(`sub;t[2 1 2;`a``c];t[1 2;`b`];enlist[`out]!enlist x)}";`a`b`c]
.check.fails["changed{.kiln.aten(`neg;t[2 1 2;`c`b`a];enlist[`out]!enlist x)}";"*would be written over*"]
gives["changed{.kiln.normal x}";`a`b`c]
gives["changed{.kiln.unsqueeze(x;0;1b)}";````]
gives["changed{.kiln.resize(x;2 2)}";``]
gives["{.kiln.Sum(t[2 3;`a`b];`a;x);x}.kiln.tensor 0#0e";`b]

/ Other operations drop them.
gives[".kiln.reshape(x;2 2 3)";```]
gives[".kiln.cumsum(x;`time)";```]
gives[".kiln.mmt(t[2 2;`a`b];t[2 2;`c`b])";``]
gives[".kiln.forward(.kiln.module enlist(`linear;3;3);x)";```]

/ They outlast conversions and a checkpoint, and gradients pass through them.
gives["changed{.kiln.to(x;`double`grad)}";`a`b`c]
gives[".kiln.copyto(x;`double)";`sym`time`level]
gives[".kiln.detach x";`sym`time`level]
gives[".kiln.clone x";`sym`time`level]
file:`$":/tmp/kiln-names-",string[.z.i],".safetensors"
gives[".kiln.load .kiln.save[file;swapped]";`time`sym`level]
gives[".kiln.load .kiln.save[file;t[1 2;``a]]";``a]
hdel file;
leaf:.kiln.tensor(1 2e;`grad)
.kiln.backward .kiln.Sum .kiln.mul(.kiln.align(.kiln.named(leaf;`a);`a`b);t[2 3;`a`b])
.check.match[".kiln.grad leaf";3 3e]

.check.match[".kiln.dimnames x";`sym`time`level]
.check.match[".kiln.info[x]`dimnames";`sym`time`level]
.check.true"not`dimnames in key .kiln.info .kiln.tensor 1 2e"
.check.true".kiln.str[x]like\"*dimnames: `sym`time`level*\""
.check.done[]
