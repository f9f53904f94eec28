/ Arrays that PyTorch has no opinion on: nulls, infinities, empty, ragged and enormous ones.
\l helpers/library.q

.check.match["tensor tensor(1 0N 0W -0W;`float)";1 0N 0W -0We]
.check.match["tensor tensor(1 0N 0W -0Wh;`long)";1 0N 0W -0W]
.check.match["tensor tensor(1 0N 0W -0Wi;`double)";1 0n 0w -0w]
.check.match["tensor tensor(1 0N 0W 70000 -70000;`short)";1 0N 0W 0W -0Wh]
.check.match["tensor tensor(1.5 0n 0w -0w 1e30;`int)";1 0N 0W -0W 0Wi]
.check.match["tensor tensor(1 0n 0w -1e19;`long)";1 0N 0W -0W]
.check.match["tensor tensor 1 0N 0W";1 0N 0W]

/ A change of type passes through a buffer, which these are larger than.
x:@[til 100003;99999;:;0N]
.check.match["tensor tensor(x;`double)";"f"$x]
.check.match["tensor tensor(0N 7#-1_til 70001;`int)";0N 7#"i"$til 70000]

.check.match["tensor tensor()";`real$()]
.check.match["tensor tensor 0#0i";0#0i]
.check.match["size tensor 2#enlist 0#0f";2 0]
.check.match["t:tensor(::); (defined t;tensor t)";(0b;::)]
.check.match["tensor tensor enlist 5";enlist 5]
.check.match["t:tensor(); tensor(1 2 3;t); tensor t";1 2 3e]
.check.match["device tensor(1;`cpu`long)";`cpu]

/ A table becomes rows x columns, in a type that holds every column.
wide:([]a:til 300;b:neg til 300;c:300#7)
.check.match["tensor tensor wide";flip value flip wide]
.check.match["tensor tensor([]a:16777217 0N;b:.5 2e)";(16777217 .5;0n 2)]
.check.match["tensor tensor(([]a:1 0N;b:01b);`float)";(1 0e;0N 1e)]
.check.match["size tensor 0#wide";0 3]
.check.fails["tensor([]a:1 2;sym:`x`y)";"tensor: column `sym must be numeric, got a list of 2 symbols"]

.check.fails["tensor(1 2;3 4 5)";"tensor: * must be rectangular* a list of 3 longs at depth 1"]
.check.fails["tensor(1 2;3 4f)";"tensor: * of one type* a list of 2 floats at depth 1"]
.check.fails["tensor`a`b`c";"tensor: * got a list of 3 symbols"]
.check.fails["tensor .z.p";"tensor: * got a timestamp"]
.check.fails["mean([]a:1 2)";"mean: x must be a tensor or an array *, got a table"]
.check.fails["tensor(1 2;`flaot)";"tensor: unknown tensor option `flaot; did you mean `float?"]
.check.fails["tensor(1 2;`float`double)";"tensor: the option `double contradicts*"]
.check.fails["tensor(1 2;`grad)";"tensor: `grad needs a floating-point tensor, got long"]
.check.fails["tensor(1 2;`$\"cuda:99\")";"tensor: there is no device*"]

.check.fails["tensor 100000 enlist/1";"tensor: * limit of 64 dimensions"]
.check.fails["tensor 6{1000#enlist x}/1";"tensor: * the limit is this *'s memory*"]
.check.fails["tensor tensor(`zeros;100000000000 0)";"tensor: * the limit is this *'s memory*"]
.check.fails["tensor(`zeros;1000000 1000000 1000)";"tensor: the tensor would take * the limit is this machine*"]
.check.done[]
