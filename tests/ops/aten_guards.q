/ .kiln.aten: arguments on which libtorch would crash, hang, or read beyond a tensor.
\l helpers/check.q
\l kiln.q
aten:.kiln.aten
tensor:.kiln.tensor
keyword:{(enlist x)!enlist y}
refuses:{[arguments;words] .check.fails["aten(",arguments,")";"aten: ",words]}
square:(1 2f;3 4f)

/ Longs
refuses["`conv_transpose1d;2 1 3#1e;1 1 2#1e;::;65536";"stride must be from 1 to 4096, got 65536"]
refuses["`max_pool1d;1 4#1e;2;1;0;0";"dilation must be from 1 to *"]
refuses["`random_;1 2e;0W;::";"from must be from *"]
refuses["`matrix_power;square;-0W";"n must be from *"]
refuses["`matrix_power;square;0N";"matrix_power: n must be a long*"]
refuses["`mse_loss;1 2f;1 2f;3";"reduction must be from 0 to 2, got 3"]
refuses["`range;0;5;.5;keyword[`dtype;`long]";"range is refused*"]

/ Sizes
refuses["`zeros;3#1000000";"size must make at most *"]
refuses["`zeros;65#1";"the size has 65 dimensions*"]
refuses["`eye;1000000000";"out of memory"]
refuses["`sum;aten(`expand;tensor 1f;1048576 1048576)";"self would take *"]
refuses["`unsqueeze_;aten(`view;tensor 1f;64#1);0";"the limit is 64 dimensions"]
refuses["`chunk;0#0;1000000000";"chunks must be from 1 to *"]
refuses["`tensor_split;1 2;tensor 1000000000";"tensor_indices_or_sections must hold *"]
refuses["`unbind;aten(`expand;tensor 1b;2000000)";"the result would have more than * pieces"]
refuses["`repeat_interleave;1 2;0W 0W";"the result would take *"]
refuses["`bincount;0W 1";"the result would take *"]
sparse:{aten(`to_sparse;tensor(`zeros;x);1)}
refuses["`mul;sparse 0 1 3;sparse 0 10 3";"an empty sparse tensor cannot be broadcast*"]
.check.fails[".kiln.mul(sparse 0 1 3;sparse 0 10 3)";"mul: an empty sparse tensor cannot be broadcast*"]

/ Integer division
.check.match["aten(`fmod;0N 1;-1)";0 0]
.check.match["aten(`remainder.Scalar;0N 1i;-1)";0 0i]
refuses["`floor_divide;0N 1;-1";"an integer null cannot be divided by -1"]
refuses["`div;0N 1i;-1;keyword[`rounding_mode;`trunc]";"an integer null cannot be divided by -1"]
refuses["`lcm;0N 1;7 7";"self must not hold nulls"]

/ Iterations that would not end
refuses["`linalg_eig;(0n 1;2 3f)";"self must not hold nulls or infinities"]
refuses["`linalg_norm;(0w 1;2 3f);2";"self must not hold nulls or infinities"]
.check.match["aten(`linalg_norm;0w 1;2)";0w]
.check.match["aten(`linalg_eigvalsh;(1 0n;0 2f))";1 2f]
refuses["`special_zeta;2f;.5-1e15";"other must not hold numbers below *"]
refuses["`special_legendre_polynomial_p;.5 .5;1e18";"n must hold numbers from *"]
refuses["`poisson;0n 0w";"self must hold numbers from 0 *"]
refuses["`unique_dim;20 2#0n 1 2;0";"self must not hold nulls"]

/ Sizes
refuses["`reflection_pad3d;1 2 2 2#1e;()";"padding must be 6 longs"]
.check.match["aten(`reflection_pad1d;enlist 1 2 3f;1)";enlist 2 1 2 3 2f]
heads:{tensor(`zeros;1,x,4 4)}
refuses["`scaled_dot_product_attention;heads 2;heads 0;heads 2;keyword[`enable_gqa;1b]";"key must have at least one head"]
refuses["`scaled_dot_product_attention;heads 2;heads 2;heads 0;keyword[`enable_gqa;1b]";"value must have at least one head"]
refuses["`linalg_lstsq;square;tensor(`zeros;2 0;`double);keyword[`driver;`gelss]";"b must have columns *"]
refuses["`pdist;tensor(`zeros;0 5;`grad)";"self must have rows if it needs a gradient"]
.check.match[".kiln.size aten(`pdist;tensor(`zeros;0 5))";enlist 0]
.check.match[".kiln.size .kiln.pdist tensor(`zeros;0 5)";enlist 0]
.check.match[".kiln.backward .kiln.Sum .kiln.pdist t:tensor(`zeros;0 5;`grad); .kiln.size t";0 5]
refuses["`pdist;2000000 1#1f";"the result would take *"]
.check.fails[".kiln.pdist 2000000 1#1f";"pdist: the result would take *"]
refuses["`arange;1.1;-0W;-1f;keyword[`dtype;`long]";"end must be within 2^62 *"]
refuses["`arange;0;3;.5;keyword[`dtype;`long]";"step must be at least 1 *"]
refuses["`arange;0W-1;-2;-1";"start must be within 2^62 *"]
.check.match["aten(`arange;0;2e19;1e19;keyword[`dtype;`double])";0 1e19]

/ Values that are used as indices
refuses["`linalg_lu_solve;square;1 9i;square";"pivots must be integers from 1 to 2"]
refuses["`linalg_ldl_solve;square;-1 2i;square";"pivots must be those that *"]
refuses["`embedding_bag;square;0 1;0 2 1";"offsets must ascend from 0"]
refuses["`ctc_loss;3 1 2#1e;1 1#1000000;3;1";"targets must be from 0 to 1, got 1000000"]
refuses["`ctc_loss;3 1 2#1e;1 1#1;4;1";"input_lengths must be from 0 to 3, got 4"]
.check.match["aten(`ctc_loss;3 1 2#1e;1 2#1 -9;3;1)";.kiln.ctc(3 1 2#1e;1 2#1 -9;3;1)]
.check.match["0>aten(`ctc_loss;3 1 2#1e;1 1#0;3;1)";1b]
refuses["`max_pool1d;tensor(1 1 2#1e;`grad);2;1;1;3";"dilation (3) leaves windows that hold only padding*"]
.check.match["aten(`max_pool1d;1 1 2#1e;2;1;1;3)";1 1 1#-0we]
refuses["`segment_reduce;1 2 3f;`sum;keyword[`offsets;0 1000000]";"offsets must hold numbers from 0 to 3"]
refuses["`fractional_max_pool2d;1 1 4 4#1e;2;2;1 1 2#1e9e";"random_samples must hold *"]
refuses["`grid_sampler_2d;1 1 2 2#1e;1 1 1 2#0Ne;0;1;1b";"grid must hold numbers from *"]
refuses["`grid_sampler;1 1 2 2#1e;1 1 1 2#0we;0;2;1b";"grid must hold numbers from *"]
refuses["`view;0x0002;`bool";"booleans cannot share memory*"]

/ libtorch gives this gradient no memory.
w:tensor(1 -2f;`grad)
.check.match[".kiln.backward aten(`sum;aten(`sgn;w)); .kiln.grad w";0 0f]
.check.done[]
