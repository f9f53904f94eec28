/ .kiln.aten: binding, outputs, errors and help. test_aten.py compares values with Python.
\l helpers/check.q
\l kiln.q
aten:.kiln.aten
tensor:.kiln.tensor
keyword:{(enlist x)!enlist y}
m:(1 5 2f;4 3 6f)

/ Arguments and results
.check.match["aten(`cummax;1 3 2 5;0)";(1 3 3 5;0 1 1 3)]
.check.match[".kiln.class .kiln.aten(`cummax;tensor 1 3 2 5;0)";`vector]
.check.match["aten(`add;1 2;10 20;keyword[`alpha;2])";21 42]
.check.match["aten(`sum;m;`dim`keepdim!(1;1b))";(enlist 8f;enlist 13f)]
.check.match["aten(`sum;m;::)";21f]
.check.match["aten(`sum;m;0N)";21f]
.check.match["aten(`sum;m;0;::)";5 8 8f]
.check.match["aten(`any.dims;01b;())";01b]
.check.match["aten(`clamp;1 5 9;0N;6)";1 5 6]
.check.match["aten(`cat;(1 2;enlist 3))";1 2 3]
.check.match["tensor aten(`cat;(tensor 1 2;3 4))";1 2 3 4]
.check.match["tensor aten(`stack;.kiln.vector(1 2;3 4);1)";(1 3;2 4)]
.check.match["aten(`index;m;(::;2 0))";(2 1f;6 4f)]
.check.match["aten(`einsum;\"ij,kj->ik\";(m;m))";(30 31f;31 61f)]
.check.match["aten(`gradient;1 4 9f;keyword[`spacing;enlist 2f])";enlist 1.5 2 2.5]
.check.match["aten(`max_pool2d;enlist m;2)";enlist enlist enlist 5f]
.check.match["aten(`zeros;2;`dtype`device`layout!`int`cpu`strided)";0 0i]
.check.match["aten(`split;til 5;2)";(0 1;2 3;enlist 4)]
.check.match["aten(`equal;tensor 1 2;1 2)";1b]
.check.match["aten(`size;tensor m;1)";3]
.check.match["aten`promote_types`int`float";`float]

/ The choice of an overload
.check.match["aten(`max;1 5 2)";5]
.check.match["aten(`max;1 5 2;0)";5 1]
.check.match["aten(`max;1 5 2;3 3 3)";3 5 3]
.check.match["aten(`max.other;1 5 2;3)";3 5 3]
.check.match["aten(`std;1 3f;0b)";1f]
.check.match["aten(`div;7 8;2;keyword[`rounding_mode;`floor])";3 4]

/ Atoms and nulls
.check.match["aten(`mul;1 2e;.5)";.5 1e]
.check.match["aten(`eq;1 0N 0i;0N)";010b]
.check.match["aten(`greater;0x01ff;256)";00b]
.check.match["aten(`masked_fill;1 2i;01b;0N)";1 0Ni]
.check.match["aten(`full;2;0N;keyword[`dtype;`double])";0n 0n]
.check.match["aten(`to;1 0N 0W;`double)";1 0n 0w]
.check.match["aten(`to;1 0n;`int)";1 0Ni]
.check.match["aten(`copy_;0 0f;1 0N)";1 0n]
.check.match["aten(`slice;til 4;0;2;0W)";2 3]

/ In place, and outputs
t:tensor 1 2 3f
x:1 2 3f
.check.match["aten(`add_;t;1)";::]
.check.match["tensor t";2 3 4f]
.check.match["(x;aten(`add_;x;t))";(1 2 3f;3 5 7f)]
.check.match["aten(`neg;1 2f;keyword[`out;t])";::]
.check.match["tensor t";-1 -2f]
.check.fails["aten(`index_select;1 2 3f;0;0 1 9;keyword[`out;t])";"aten: *out of range*"]
.check.match["tensor t";-1 -2f]
.check.match["aten(`neg;1 2f;keyword[`out;0#0f])";-1 -2f]
i:tensor 0#0
.check.match["aten(`sort;3 1 2f;`values`indices!(t;i)); (tensor t;tensor i)";(1 2 3f;1 2 0)]
.check.match["aten(`unsqueeze_;aten(`contiguous;t);0); .kiln.size t";enlist 3]
.check.fails["aten(`floor_divide_;i;1 0 1)";"aten: other must not hold a zero*"]
.check.match["tensor i";1 2 0]
linked:.kiln.link x
.check.fails["aten(`add_;linked;1)";"aten: a linked tensor is read-only*"]
.check.fails["aten(`neg;x;keyword[`out;linked])";"aten: a linked tensor is read-only*"]
.check.fails["aten(`batch_norm;m;::;::;linked;t;1b;.1;1e-5;0b)";"aten: a linked tensor is read-only*"]
.check.match["(x;tensor aten(`neg;linked))";(1 2 3f;-1 -2 -3f)]
w:tensor(1 2f;`grad)
.check.fails["aten(`neg;w;keyword[`out;t])";"aten: *automatic differentiation*"]
.check.match[".kiln.backward aten(`dot;w;w); .kiln.grad w";2 4f]

/ Errors
.check.fails["aten(`cummax;m)";"aten: cummax: dim is missing; the signatures are cummax.default(self:tensor;dim:long) | *"]
.check.fails["aten(`cummax;m;.5)";"aten: cummax: dim must be a long, got the float*"]
.check.fails["aten(`cummax;m;0;1)";"aten: cummax: expected at most 2 arguments by position, got 3*"]
.check.fails["aten(`cummax;m;0;keyword[`dim;0])";"aten: cummax: dim is given twice*"]
.check.fails["aten(`cummax;m;0;keyword[`axis;0])";"aten: cummax: there is no argument `axis*"]
.check.true["@[aten;`hamming_window;::]like\"*see help`aten`hamming_window\""]
.check.fails["aten(`cumax;m;0)";"aten: *operator*cummax*"]
.check.fails["aten(`cummax.wrong;m;0)";"aten: there is no overload `cummax.wrong*cummax.default*"]
.check.fails["aten(1;2)";"aten: name must be a symbol*"]
.check.fails["aten()";"aten: expected a name and arguments*"]
.check.fails["aten(`neg;tensor[])";"aten: self is or holds an undefined tensor"]
.check.fails["aten(`$\"_unsafe_view\";m;6)";"aten: _unsafe_view is refused: *private*"]
.check.fails["aten(`zeros;2;keyword[`device;`float])";"aten: device must be the name of a device*"]
.check.fails["aten(`hash_tensor;1 2)";"aten: q has no type for*"]

/ Help
.check.match["first .kiln.help`aten`cummax";"cummax.default(self:tensor;dim:long)"]
.check.match[".kiln.help`hash_tensor";.kiln.help`aten`hash_tensor]
.check.match[".kiln.help`aten`add.Tensor";enlist"add.Tensor(self:tensor;other:tensor;*;alpha:atom=1)"]
.check.true["`cummax in exec operator from .kiln.help`operator"]
ktorch:(`ktorch 2:(`fns;1))[]
.check.match["`operator`refused in key ktorch[`help][]";00b]
.check.fails["ktorch[`help]`hash_tensor";"help: *hash_tensor*"]
.check.done[]
