/ Properties of objects, settings, and the limits on tensors.
\l helpers/library.q

t:tensor 2 3#til 6; u:tensor[]; s:sparse 0 1 0 2.
.check.match["(defined;dtype;ktype;layout;gradient;memory;itemsize;bytes;stride)@\\:u";(0b;`;" ";`;`;`;0;0;())]
.check.match["(layout;numel;elements;bytes;offset;sptr;contiguous;size)@\\:s";(`sparse;2;2;32;0N;0;0b;1#4)]
.check.match["(ktype t;bytes t;ref t;sref t;weakref t;tensorcount t;objtype t)";("j";48;1;1;1;1;`tensor)]
.check.match["(dim;dtype;leaf;ktype)@\\:vector()";(0#0;0#`;0#0b;"")]
.check.match["b:addref t; (same(t;b);ptr[t]=ptr b;ref t)";(1b;1b;2)]
.check.match["r:narrow(t;0;1;1); (same(t;r);alias(t;r);alias(t;s);sptr[t]=sptr r;sref t)";(0b;1b;0b;1b;2)]
.check.match["(elements r;bytes r)";6 24]
.check.match["key info t";`defined`device`dtype`layout`gradient`pin`memory`leaf`gradfn`dim`sparsedim`size`stride`numel`itemsize`contiguous`coalesced`offset`ptr`ref]
.check.match["info[r]`dtype`pin`size`offset";(`long;`unpinned;1 3;3)]
.check.match["detail[r][`storage]`bytes`data";(48;til 6)]
.check.match["{x[`storage]`data}each detail s";`indices`values!(1 3;1 2.)]
.check.match["detail[u]`defined";0b]
.check.match["\"\\n\"vs str t";(" 0  1  2";" 3  4  5";"[ CPULongType{2,3} ]")]
.check.match["resolve(1;`a;2 3)";(1;`a;2 3)]
.check.match["resolve 1_(`a;1;2)";1 2]

free[]
net:module(`sequential;enlist(`linear;`fc;2;3);`relu); l:loss`mse; o:opt(`adam;net); m:model addref each(net;l;o)
.check.match["size each(net;l;o;m)";2 0 2 2]
.check.match["objtype each(net;l;o)";`sequential`mse`adam]
.check.match["result each(net;l;m;tensor 1)";4#`tensor]
.check.match["(dtype net;ktype m;gradient net)";`fc.weight`fc.bias!/:(`float`float;"ee";`grad`grad)]
.check.match["(device net;device l;ptr[net]=ptr addref net)";(`cpu;`cpu;1b)]
.check.match["str net";"torch::nn::Sequential(\n  (fc): torch::nn::Linear(in=2, out=3, bias=true)\n  (1): torch::nn::ReLU(inplace=false)\n)"]
.check.match["gradflag(m;0b); gradflag net";`fc.weight`fc.bias!00b]
gradflag(net;1b); ones(m;`fc.weight); zeros(o;`fc.bias)
.check.fails["zeros net";"zeros: the selection is missing*"]

/ The optimizer still holds a module's parameters after a change of dtype, with or without state.
learn:{nograd o; backward Sum forward(net;tensor 1 2#1.); step o; tensor forward(net;tensor 1 2#1.)}
.check.close["to(net;`double); learn[]";1 3#2-3*.001%1+1e-8]
.check.match["(tensorcount;elements;bytes)@\\:net";2 9 72]
.check.match["(tensorcount o;elements o;tensorcount m;elements m)";4 20 6 29]
.check.close["to(net;`float); learn[]";1 3#1.994e]
.check.fails["to(net;`long)";"to: a module's dtype must be floating-point, got long"]
.check.fails["to(net;`sparse)";"to: a module takes only a device and a dtype"]

free[]
t:tensor 1 2 3e; v:vector(1 2;3 4 5e)
.check.match["delete ptr from obj[]";([]class:`tensor`vector;device:`cpu`cpu;dtype:`float`;size:(1#3;2);elements:3 5;bytes:12 28)]
.check.match["class each obj[]`ptr";`tensor`vector]
.check.match["use[t;(1 2;`float`grad)]; to(t;`cpu); gradflag t";1b]
.check.match["c:copyto(t;`nograd); (alias(t;c);gradflag t;gradflag c;tensor c)";(0b;1b;0b;1 2e)]
.check.match["tensor copyto(tensor 1 0N 0W;t)";1 0N 0we]
.check.match["(fill(1 2e;0N);tensor tensor(`full;2;0n;`int))";(0N 0Ne;0N 0Ni)]

.check.match["seed 1i; (seed`cpu;seed[]`cpu)";1 1]
.check.match["seed(`cpu;-7); seed`cpu";-7]
.check.match["seed 0N; seed[`cpu]in -7 0N";0b]
.check.fails["seed`gpu";"seed: *gpu*"]
.check.fails["dtype`flaot";"dtype: *float*"]
.check.fails["dtype`long";"dtype: the default dtype must be `half, `float or `double*"]
.check.match["dtype`double; r:(dtype[];dtype tensor(`ones;1)); dtype`float; r";`double`double]
.check.match["key setting[]";`mkl`openmp`threads`interopthreads`mps`cuda`magma`cudnn`cudnnversion`cudadevices`benchmark`deterministic`cudnndeterministic`stackframe`alloptions`complexfirst]
change:{old:setting x; setting(x;y); new:setting x; setting(x;old); new}
.check.match["change'[`threads`deterministic`deterministic;3 1 2]";3 1 2]
.check.match["change'[`benchmark`cudnndeterministic`stackframe`alloptions;1110b]";1110b]
.check.match["setting`complexfirst,0b; r:tensor tensor(1 2 3;`cfloat); setting`complexfirst,1b; r";1 2 3e,'0e]
.check.match["setting`stackframe,1b; r:@[reshape;(1 2;3);::]; setting`stackframe,0b; r like\"*Exception raised*\"";1b]
.check.fails["setting`cuda,1b";"setting: `cuda cannot be changed"]
.check.fails["setting`threads,1000000";"setting: the value must be from 1 to *"]
.check.match["first config()";"PyTorch built with:"]
.check.match["(sync[];sync`cpu;sync t)";(::;::;::)]
gpus:setting`cudadevices
.check.match["(cudadevices[];count cudadevices();device[])";(gpus;gpus+gpus>0;$[gpus;`cuda;`cpu])]
.check.match["@[cudadevice;::;`$]";$[gpus;`cuda:0;`$"cudadevice: libtorch finds no CUDA device"]]

/ No handle can come to lie outside its storage.
t:tensor til 6; r:narrow(t;0;4;2)
.check.fails["reset(t;1)";"reset: the window needs 7 elements, but the storage has 6"]
.check.fails["reset(t;0;2 2;0W 0W)";"reset: the window needs *"]
.check.fails["reset(t;-1;2)";"reset: offset and stride must not be negative"]
.check.fails["reset(t;0;1#0W;1#0)";"reset: the tensor would take *"]
.check.fails["resize(t;0W)";"resize: the tensor would take *"]
.check.fails["resize(t;0 0W 0W)";"resize: *"]
.check.match["tensor t";til 6]
.check.match["resize(t;1); tensor r";4 5]
.check.match["resize(r;4); (tensor r;tensor t)";(4 5 0 0;1#0)]
.check.fails["resize(tensor(1 2e;`grad);1)";"resize: a tensor that needs gradients must keep its shape"]
.check.fails["tensor(`sparse;1 2#0 5;1 2;3)";"tensor: index 5 is out of range for dimension 0 of 3"]
.check.fails["tensor(`sparse;1 2#0 -1;1 2)";"tensor: indices must not be negative*"]
.check.match["s:sparse 0 1; fill(indices enlist s;99); tensor s";0 1]
.check.fails["index(1 2;0;0 2)";"index: index 2 is out of range for 2 items"]

{.check.fails[x;"*would take * GB*"]}each(
  "tensor(`zeros;1000000 1000000)";"tensor(`arange;0;1;1e-15)";"tensor(`eye;0W)";"tensor(`randperm;0W)";
  "tensor(`linspace;0;1;0W)";"expand(tensor 1;0W)";"dense tensor(`sparse;1000000 1000000)";
  "makegrid(1 1 1#1;0W;0W)");
.check.fails["tensor(`ones;2 -1)";"tensor: the size must not be negative, got 2 x -1"]
.check.fails["tensor(`ones;65#1)";"tensor: the size has 65 dimensions; the limit is 64"]
.check.fails["tensor(`arange;0;5;0)";"tensor: step must not be 0"]
.check.fails["tensor(`complex;1 2;3 4;`double)";"tensor: the dtype must be complex, got double"]
.check.done[]
