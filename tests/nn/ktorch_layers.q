/ What layers and losses report, and the inputs that they refuse.
\l helpers/library.q

shown:{module[(module enlist x;0b)]`options}
.check.match["shown`transpose";`dim0`dim1!-2 -1]
.check.match["shown(`similar;0)";(enlist`dim)!enlist 0]
.check.match["loss[(loss(`similar;0);0b)]`options";(enlist`dim)!enlist 0]
.check.match["shown(`adaptavg2d;0N 2)";(enlist`size)!enlist 0N 2]
.check.match["shown(`pad2d;1 1 1 1;3)";`pad`value!(1;3f)]
.check.match["options module`squeeze";(enlist`inplace)!enlist 0b]
.check.match["options module`onehot";(enlist`classes)!enlist -1]
.check.match["options module enlist(`layernorm;4)";`shape`eps`affine!(enlist 4;1e-5;1b)]
.check.match["options module enlist(`fmaxpool2d;2;();.5 .5)";`size`outsize`ratio!(2;();.5)]
.check.match["options module enlist(`upsample;();2 2)";`size`scale`mode`align!(();2 2f;`nearest;())]
.check.match["options loss`smoothl1";`beta`reduce!(0n;`mean)]
.check.match["options`normalize";`p`dim`eps!(2f;1;1e-12)]
.check.match["state[module enlist(`zscore;1 2;3 4)]`buffers";`mean`stddev!(1 2f;3 4f)]
.check.match["state[module enlist(`indexselect;0;2 1)]`buffers";(enlist`ind)!enlist 2 1]
.check.match["key state[module enlist(`instancenorm1d;2;`track,1b)]`buffers";`running_mean`running_var`num_batches_tracked]
.check.match["i:tensor 1 0; m:module enlist(`indexselect;0;i); (evaluate(m;7 8);tensor i)";(8 7;1 0)]
.check.match["evaluate(module enlist(`zscore;.5;.25);1 2e)";2 6e]
.check.match["return forward(module enlist(`droppath;1);2 2#1e)";2 2#0e]

run1:{[definition;x] return forward(module enlist definition;x)}
image:1 1 4 4#1e
signal:1 1 2#1e

/ Sizes that would exhaust memory, overflow or divide by zero.
.check.fails["module enlist(`linear;1000000000;1000000000)";"*weight would take*"]
.check.fails["module enlist(`batchnorm1d;0W;`affine,0b)";"*in would take*"]
.check.fails["module enlist(`conv2d;1;1;1;0)";"*stride must be at least 1, got 0"]
.check.fails["run1[(`conv2d;1;1;1;1;10000000);image]";"*the result would take*"]
.check.fails["run1[(`convtranspose2d;1;1;1;10000000);image]";"*the result would take*"]
.check.fails["run1[(`convtranspose1d;1;1;2;65536);2 1 3#1e]";"*stride is 65536; the limit is 4096"]
.check.fails["run1[(`conv1d;1;1;2;65536);1 1 70000#1e]";"*stride is 65536; the limit is 4096"]
.check.match["count first first run1[(`convtranspose1d;1;1;2;4096);2 1 3#1e]";2+2*4096]
.check.fails["run1[(`convtranspose2d;1;1;1;1;2);image]";"*too small for the kernel"]
.check.fails["run1[(`conv2d;3;1;1);image]";"*conv2d needs 3 channels*"]
.check.fails["module enlist(`convtranspose1d;1;1;1;2;0;2)";"*outpad (2) must be less than*"]
.check.fails["avgpool2d(image;2;0)";"avgpool2d: stride must be at least 1, got 0"]
.check.fails["maxpool1d(signal;0W)";"maxpool1d: size must be at most*"]
.check.fails["maxpool1d(signal;2;1;1;3)";"maxpool1d: dilate (3) leaves windows that hold only padding*"]
.check.fails["adaptavg2d(image;10000000)";"adaptavg2d: the result would take*"]
.check.fails["adaptmax2d(image;0N 0N)";"adaptmax2d: size must be*not all null*"]
.check.fails["adaptmax1d(tensor(`zeros;1 1 0);2)";"*has nothing to pool*"]
.check.fails["fmaxpool2d(image;2;4)";"fmaxpool2d: an input of 4 cannot give 4 windows of 2"]
.check.fails["fmaxpool2d(image;2;();.1)";"fmaxpool2d: an input of 4 cannot give 0 windows of 2"]
.check.fails["fmaxpool2d(image;2)";"*needs outsize or ratio"]
.check.fails["fmaxpool2d(image;2;2;.5)";"*only one of outsize and ratio*"]
.check.fails["fold(1 4 9#1e;1;2)";"fold: the image (1 x 1) is too small for a patch"]
.check.fails["unfold(image;2;1;10000000)";"unfold: the result would take*"]
.check.fails["pad(image;4#10000000)";"pad: the result would take*"]
.check.fails["pad(image;1 2 3)";"pad: pad must have two amounts for each dimension, got 3"]
.check.fails["pad(signal;-9 1;`replicate)";"pad: *"]
.check.fails["interpolate(image;();0w)";"interpolate: the result would take*"]
.check.fails["interpolate(image;2;2.)";"*only one of size and scale*"]
.check.fails["interpolate(image;2 2 2)";"*size must have one item, or one for each of 2 dimensions, got 3"]
.check.fails["interpolate(image;2;();`linear)";"*the mode `linear needs*"]
.check.fails["run1[`upsample;image]";"*upsample needs size or scale"]
.check.fails["randomcrop(image;5)";"randomcrop: size (5 x 5) is larger than the padded image (4 x 4)"]
.check.fails["zscore(2 3#1e;1 2 3;1 2 3)";"zscore: mean and std (3 x 1 x 1) do not fit the input (2 x 3)*"]
.check.fails["zscore(1 2e;1;0)";"zscore: std must not be zero"]

.check.fails["run1[(`conv2d;1;1;1;10000000;10000000);image]";"*the result would take*"]
.check.match["backward Sum pdist t:tensor(`zeros;0 3;`grad); size t";0 3]

/ Indices and classes out of range.
scores:2 3#.5e
frames:4 1 3#-1e
.check.fails["onehot(0 3;3)";"onehot: x must be from 0 to 2, got 3"]
.check.fails["onehot 0 0W";"onehot: the result would take*"]
.check.fails["onehot 0 1.";"onehot: x must be longs, got double values"]
.check.fails["run1[(`indexselect;0;0 -1);1 2e]";"*ind must be from 0 to 1, got -1"]
.check.fails["ce(scores;0 3)";"ce: the target must be from 0 to 2, got 3"]
.check.fails["ce(3 3#.5e;-100 -1 0)";"ce: the target must be from 0 to 2, got -1"]
.check.fails["nll(scores;0N 0i)";"nll: the target must be from 0 to 2*"]
.check.fails["multimargin(scores;0 -1)";"multimargin: the target must be from 0 to 2, got -1"]
.check.fails["multimargin(scores;0 1;1;1;1 2e)";"multimargin: *weight*"]
.check.fails["multilabel(scores;2 3#0 3)";"multilabel: the target must be from -1 to 2, got 3"]
.check.fails["multilabel(scores;2 2#0)";"multilabel: the target (2 x 2) must have the output's shape (2 x 3)"]
.check.fails["ctc(frames;1 2#1 9;4;2)";"ctc: targets must be from 0 to 2, got 9"]
.check.fails["ctc(frames;1 2#1 0;4;2)";"ctc: targets must not hold the blank, 0"]
.check.fails["ctc(frames;1 2#1;5;2)";"ctc: inputlengths must be from 0 to 4, got 5"]
.check.fails["ctc(frames;1 2#1;4;-1)";"ctc: targetlengths must be from 0 to 2, got -1"]
.check.fails["ctc(frames;1 2#1;4;2;3)";"ctc: blank must be from 0 to 2, got 3"]
.check.fails["ctc(frames;1 2#1;::;2)";"ctc: *undefined"]
.check.fails["loss(loss`ctc;frames;1 2#1)";"loss: ctc takes 4 inputs, got 2"]
.check.fails["huber(scores;1 2e)";"huber: the target (2) does not fit the output (2 x 3)"]

/ A refused call leaves its input and the module as they were.
t:tensor 1 2
.check.fails["zscore(t;1;2;1b)";"zscore: inplace needs reals or floats, got long values"]
.check.match["tensor t";1 2]
leaf:tensor(-1 2e;`grad)
.check.fails["relu(leaf;1b)";"relu: *leaf*"]
.check.match["tensor leaf";-1 2e]
wide:forward(module enlist(`expand;2 3);2 1#-1e)
.check.fails["elu(wide;1b)";"elu: *single memory location*"]
.check.fails["rrelu(wide;`inplace`train!11b)";"rrelu: *single memory location*"]
.check.match["tensor wide";2 3#-1e]
.check.done[]
