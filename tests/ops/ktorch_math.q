/ Math functions on input that libtorch mishandles, and on arguments that fit no form.
\l helpers/library.q

/ The least integer divided by -1 traps in the processor. Its remainder is zero.
{[name]
  .check.match[name,"(0N 1;-1)";0 0];
  .check.match[name,"(0N 7;-1 4)";0 3];
  .check.match[name,"(0N 1i;-1)";0 0i];
  .check.match[name,"(0N 1i;-1 -1i)";0 0i];
  .check.match[name,"(0N 1h;-1h)";0 0h];
  .check.match[name,"(0N;-1)";0];
  .check.match[name,"(0N;-1 -1)";0 0];
  .check.match[name,"(0N 1i;4294967295)";$[name~"fmod";-2147483648 1;2147483647 1]];
  .check.match["return ",name,"(tensor 0N 1i;tensor 4294967295)";0 0i];
  .check.match[name,"(t:tensor 0N 1;-1;::); return t";0 0];
  .check.match[name,"(0N 1;tensor -1;t:tensor 0#0); return t";0 0];
  .check.fails[name,"(t:tensor 5 6 7;2 2 0;::)";name,": y must not hold a zero*"];
  .check.match["return t";5 6 7];
  .check.match[name,"(1 2f;0)";0n 0n]}each("fmod";"remainder");

/ An atom keeps its meaning beside a narrower type.
.check.match["eq(0 0N 1i;0Ni)";010b]
.check.match["eq(0 0N -1 0Wh;0W)";0001b]
.check.match["lt(1 2i;4294967296)";11b]
.check.match["add(1 2h;100000)";100001 100002]
.check.match["mul(1 2e;0N)";0N 0Ne]
.check.match["minimum(1 0we;0W)";1 0we]
.check.match["lt(0x01ff;256)";11b]
.check.match["gt(0x01ff;-1)";11b]
.check.match["add(0x01ff;-1)";0x00fe]
.check.match["In(0 0N 1i;0N)";010b]
.check.match["In(4294967296;0 1i)";0b]

/ A null stays one when a reduction changes its type.
.check.match["mean(0N 1;`float)";0Ne]
.check.match["nanmean(0N 1 2;`double)";1.5]
.check.match["cumsum(1 0N 2;`double)";1 0n 0n]
.check.match["std 0N 1 2";0Ne]

.check.fails["power(2 2#1 2 3 4e;0N)";"power: n must be a long, got *"]
.check.match["power(2 2#1 0 0 1e;0W)";2 2#1 0 0 1e]
.check.match["power(2 2#1 0 0 1e;-0W)";2 2#1 0 0 1e]
.check.match["tril(2 2#1;0W)";2 2#1]
.check.match["triu(2 2#1;0W)";2 2#0]
.check.match["triu(2 2#1;-0W)";2 2#1]
.check.match["diagonal(2 2#1;0W)";0#0]

/ LAPACK's iterations are kept from nulls and infinities.
{[name] {[name;odd] .check.fails[name," 2 2#1 2 ",odd," 4";name,": x must not hold nulls or infinities"]}[name]each("0n";"0w")
  }each("eig";"eigvals";"eigh";"eigvalsh";"svd";"svdvals";"pinverse";"mrank";"nnorm");
.check.fails["mnorm(2 2#1 2 0n 4;2f)";"mnorm: x must not hold nulls*"]
.check.fails["lstsq(2 2#1 2 0n 4;2 1#1f)";"lstsq: a must not hold nulls*"]
.check.fails["lstsq(2 2#1e;tensor(`zeros;2 0);.1;`gelss)";"lstsq: b must have columns*"]
.check.fails["lstsq(2 2#1 2 3 4f;2 1#0w)";"lstsq: b must not hold nulls*"]
.check.close["eigvalsh 2 2#1 0n 0 4";1 4f]
.check.match["det 2 2#1 2 0n 4";0n]
.check.match["first fft 1 0n";0n 0n]
.check.match["return det tensor(`zeros;0 0)";1e]
.check.fails["fft 0#0f";"fft: *"]
.check.fails["mode 1 0n 1";"mode: x must not hold nulls"]
.check.fails["unique(2 2#1 0n;0)";"unique: x must not hold nulls"]

/ Pivots are indices.
.check.fails["lun(2 2#1f;1 3i)";"lun: pivots must be integers from 1 to 2"]
.check.fails["lun(2 2#1f;0#0i)";"lun: pivots must have the size 2, got 0"]
.check.fails["lusolve(2 1#1f;2 2#1f;0 1i)";"lusolve: pivots must be integers from 1 to 2"]
.check.fails["lun vector()";"lun: the vector must hold two tensors, got 0"]

/ Results that no memory could hold.
tall:2000000 1#1f
wide:enlist 2000000#1f
.check.fails[;"*would take * GB; the limit is*"]each(
  "add(tall;wide)";"close(tall;wide)";"mm(tall;wide)";"mmt(tall;tall)";"multidot(tall;wide)";
  "outer(wide 0;wide 0)";"tensordot(tall;wide;1)";"diag wide 0";"diag(1 2;0W)";"diagflat tall";
  "svd tall";"qr(tall;`complete)";"bincount 1 1000000000000";"bincount(1 2;0W)";"histc(1 2f;0W)";
  "multinomial(1 2f;0W;1b)";"mvlgamma(1 2f;0W)";"fft(1 2f;0W)";"fftn(2 2#1f;2000000 2000000)";
  "hann 0W";"fftfreq 0W");
.check.fails[;"bincount: x must be finite"]each("bincount 1 0W";"bincount 1 0Wi");

/ A failed call leaves its output alone.
.check.fails["Sqrt(4 9f;t:tensor 1 2 3)";"Sqrt: out must be able to hold double values, got long"]
.check.match["return t";1 2 3]
.check.fails["Max(2 2#1.5;0;v:vector(1 2 3;4 5 6))";"Max: out must be able to hold*"]
.check.match["return v";(1 2 3;4 5 6)]
.check.fails["clamp(1 2 3;1;t:tensor 2 2 2)";"clamp: high must be a numeric atom, got a tensor"]
.check.match["return t";2 2 2]

.check.fails["logsumexp enlist tensor 1 2f";"logsumexp: dims is missing; the forms are (x;dims;keepdim=0b;out?)"]
.check.fails["trisolve(2 2#1f;2 2#1f)";"trisolve: upper is missing*"]
.check.fails["diagflat(1 2;tensor 0#0)";"diagflat: *the forms are x | (x;offset=0)"]
.check.fails["Sum(1 2;`flaot)";"Sum: *float*"]
.check.fails["tensordot(1 2;1 2)";"tensordot: n must be from 0 to 1, got 2"]
.check.fails["multidot 1 2";"multidot: the argument must be a vector or a list*"]
.check.fails["hann -1";"hann: n must not be negative, got -1"]
.check.fails["hann(4;1b;.5)";"hann: *the forms are*"]
.check.fails["fftfreq(4;t:tensor 0#0)";"fftfreq: out must be able to hold*"]

/ Like tensors take a shorter way to their operator, which must not show.
.check.match["a:tensor(1 2e;`grad); gradient each(mul(a;tensor 3 4e);mul(b;b:tensor 3 4e))";`grad`nograd]
.check.fails["backward Sum mul(a;c:mul(b;b)); z:Sum mul(a;c); Neg(c;::); backward z";"backward: *modified by an inplace operation*"]
.check.fails["free b; add(a;b)";"stale pointer"]

.check.done[]
