/ Vectors and dictionaries of tensors.
\l helpers/library.q
kept:not .test.manual

.check.match["vector each(vector();vector[];vector 1 2;vector 2 2#til 4)";(();();1 2;(0 1;2 3))]
.check.match["t:tensor 1 2; v:vector(t;3e;\"ab\"); (mapped t;vector v)";(kept;(1 2;3e;"ab"))]
.check.match["vector vector tensor 1 2";enlist 1 2]
.check.match["(vector(v;1);vector(v;2 0))";(3e;("ab";1 2))]
.check.match["vector(v;1;4 5i); vector(v;2 0;(1b;tensor 2h)); vector v";(2h;4 5i;1b)]
.check.match["vector(v;0N;7); vector(v;-1 4;8 9); vector(v;3 4)";7 9]
.check.match["w:vector 1 2; vector(w;w); u:vector 3; vector(w;u); (mapped u;vector w)";(kept;1 2 1 2 3)]
.check.match["(tensor each tensor w;tensor tensor(w;4);tensor each tensor(w;1 0))";(1 2 1 2 3;3;2 1)]
.check.match["t:tensor 1; vector vector(t;t)";1 1]
.check.match["use[w;(1;2e)]; vector w";(1;2e)]
.check.match["use[w;u:vector 5 6]; (mapped u;return addref w)";(kept;5 6)]
.check.match["amend(w;1;tensor 9e); vector w";5 9]

/ A failed call frees and changes nothing.
t:tensor 1 2
.check.fails["vector(t;`a)";"vector: each item must be a tensor or an array*"]
.check.fails["vector(w;0 5;(t;1))";"vector: index 5 is out of range for 2 items"]
.check.fails["vector(w;0 1;(t;1;2))";"vector: got 3 values for 2 places"]
.check.fails["vector(w;0 1 5)";"vector: index 5 is out of range for 2 items"]
n:count obj[]
.check.fails["tensor(w;0 1 5)";"tensor: index 5 is out of range for 2 items"]
.check.match["(mapped t;vector w;count obj[])";(1b;5 9;n)]

.check.match["dict dict()";(0#`)!()]
.check.match["(dict dict(`a;1 2);dict dict(`a`b;1 2))";(enlist[`a]!enlist 1 2;`a`b!1 2)]
.check.match["d:dict`a`b!(t;3e); (mapped t;dict d)";(kept;`a`b!(1 2;3e))]
.check.match["(dict(d;`a);dict(d;`b`b))";(1 2;3 3e)]
.check.match["dict(d;`c;4 5); dict(d;`a`e;6 7); dict(d;`b`f!8 9); dict d";`a`b`c`e`f!(6;8;4 5;7;9)]
.check.match["(tensor each[tensor d]`c;tensor tensor(d;`e);tensor each tensor(d;`a`b))";(4 5;7;6 8)]
.check.match["amend(d;`c;tensor 1); dict(d;`c)";1 1]
.check.fails["dict(d;`cc)";"dict: *cc*"]
.check.fails["dict[]";"dict: the argument must be a q dictionary*"]
.check.match["use[d;`x`y!1 2]; dict d";`x`y!1 2]

/ What records gradients is overwritten, so that its other holders see the new values.
.check.match["g:tensor(1 2e;`grad); d:dict`g`n!(addref g;1); dict(d;`g;5); (tensor g;gradflag g)";(5 5e;1b)]
.check.fails["dict(d;`n`g;(2;1 2 3))";"dict: the values must fit 2, got 3"]
.check.match["dict d";`g`n!(5 5e;1)]

.check.match["(gradflag d;gradflag(d;`n);gradflag(d;1#`g))";(`g`n!10b;0b;(1#`g)!1#1b)]
.check.fails["gradflag(d;1b)";"gradflag: `grad needs a floating-point tensor, got long"]
.check.match["v:vector 1 2 3e; gradflag(v;0 2;1b); (gradflag v;gradflag(v;2);gradflag(v;1 0))";(101b;1b;01b)]
.check.match["detach(v;0); gradflag v";001b]
.check.match["vector(v;0N;narrow(g;0;0;1)); detach v; gradflag v";0000b]
.check.match["y:mul(g;g); (gradflag detach(y;0b);gradflag y)";01b]
.check.fails["gradflag(y;0b)";"gradflag: only a leaf's flag can be changed*"]
.check.match["detach(y;1b); gradfn y";`]
.check.match["detach(d;`g); gradflag g";0b]

.check.match["to(v;`double`grad); (dtype v;gradflag v)";(4#`double;1111b)]
.check.fails["to(d;`grad)";"to: `grad needs a floating-point tensor, got long"]
.check.fails["normal d";"normal: *"]
.check.match["(dict d;gradflag d)";(`g`n!(5 5e;1);`g`n!00b)]
.check.match["to(d;`short); dict d";`g`n!(5 5h;1h)]
.check.done[]
