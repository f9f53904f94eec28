/ Defining optimizers, naming their parameters, and reloading their state.
\l helpers/library.q

rules:`adagrad`adam`adamw`lamb`lbfgs`rmsprop`sgd
defaults:{first opt[opt x]`options}
.check.match["defaults`adagrad";`lr`lrdecay`decay`init`eps!.01 0 0 0 1e-10]
.check.match["defaults`adam";`lr`beta1`beta2`eps`decay`amsgrad!(.001;.9;.999;1e-8;0f;0b)]
.check.match["defaults`lamb";`lr`beta1`beta2`eps`decay`unbiased`globalnorm`trustclip`trustmin`trustmax!(.001;.9;.999;1e-8;0f;1b;1b;1b;0f;1f)]
.check.match["defaults`lbfgs";`lr`iter`eval`gradtol`changetol`history!(1f;20;25;1e-7;1e-9;100)]
.check.match["defaults`rmsprop";`lr`alpha`eps`decay`momentum`centered!(.01;.99;1e-8;0f;0f;0b)]
.check.match["defaults(`lbfgs;();`iter`search!(8;`strong_wolfe))";`lr`iter`eval`gradtol`changetol`history`search!(1f;8;10;1e-7;1e-9;100;`strong_wolfe)]
.check.match["{s:state opt x; s~state opt(s;())}each rules";7#1b]
.check.fails["opt(`lbfgs;();`search`strong_wolf)";"opt: unknown search `strong_wolf; did you mean `strong_wolfe?"]
.check.fails["opt(opt`lbfgs;1;())";"opt: lbfgs can have only one group"]
.check.fails["step opt`lbfgs";"step: lbfgs *use backstep or run"]
.check.fails["opt(`lamb;();`trustmin,2)";"opt: trustmin must be at most trustmax*"]

/ Groups.
o:opt(`sgd;();.1;.9)
.check.match["opt(o;();.2); opt(o;1;();`decay,.5); opt[(o;0b)]`options";([]lr:.2 .1;momentum:.9 .9;decay:0 .5)]
.check.fails["opt(o;3;())";"opt: there is no group 3: the next new one is 2"]
.check.fails["lr(o;-1.)";"lr: a rate must be finite and at least 0, got -1"]
.check.fails["lr(o;1 2 3f)";"lr: got 3 rates for 2 groups"]
.check.match["lr(o;.5e); lr o";.5 .5]

/ Selections, and the names that the sources give.
named:{opt[x][`parms]`name}
chosen:{named opt(`sgd;x)}
layer:{module enlist(`linear;1;1)}
net:module(`sequential;enlist(`linear;`a;1;1);(`sequential`b;enlist(`linear;`c;1;1)))
.check.match["chosen net";`a.weight`a.bias`b.c.weight`b.c.bias]
.check.match["chosen(net;2 0)";`b.c.weight`b.c.bias`a.weight`a.bias]
.check.match["chosen(net;`b`a.bias`b.c.bias)";`b.c.weight`b.c.bias`a.bias]
.check.match["chosen(vector(1e;2 3e;4 5 6e);2 0)";`0`1]
.check.match["chosen(dict`a`b!(1e;2 3e);`b`a)";`b`a]
.check.match["chosen parms net";`a.weight`a.bias`b.c.weight`b.c.bias]
.check.fails["chosen(net;`a.wieght)";"opt: unknown module or parameter `a.wieght; did you mean `a.weight?"]
.check.fails["chosen(net;3)";"opt: there is no module 3*"]
.check.fails["chosen(tensor 1 2e;0)";"opt: the selection must be*"]
.check.fails["chosen .1";"opt: parameters must be*"]
.check.fails["chosen mul(tensor(1e;`grad);2)";"opt: only a leaf*"]

o:opt(`adam;tensor(1 2e;`grad))
.check.match["(named o;objtype module o)";(1#`0;`parmdict)]
.check.match["opt(o;layer[]); opt(o;1;dict`x`0!(1e;2 3e)); named o";`parms.0`1.weight`1.bias`parms.x`parms.2]
.check.match["opt[o][`parms]`module";`parmdict`linear`linear`parmdict`parmdict]
.check.match["opt(o;module enlist(`linear;`parms;1;1)); childnames module o";`parms`1`2]
.check.fails["opt(o;(net;`a);-1)";"opt: lr must be at least 0*"]
.check.fails["opt(o;parms o)";"opt: a parameter may be given to an optimizer only once"]
.check.match["childnames module o";`parms`1`2]

/ The gathered sources can be saved with the optimizer, and extended once reloaded.
unplaced:{@[state x;`parms;{delete pointer from x}]}
backward Sum parm(module o;`parms.0); step o;
.check.match["copy:module state module o; p:opt(state o;copy); unplaced p";unplaced o]
.check.match["opt(p;layer[]); (childnames module p;childnames copy)";(`parms`1`2`3;`parms`1`2)]
.check.match["opt[opt(opt o;module o)]";opt o]

/ States that ktorch saved after two steps, with the weight and bias then and two steps later.
x:3 1#1 2 4e
y:3 1#0 3 5e
cell:{1 1#x}
saved:{[rule;options;buffers]
  parameters:([]parmgroup:0 0;pointer:0 0;module:`linear`linear;name:`weight`bias;size:(1 1;1#1);buffers);
  `optimizer`options`parms!(rule;enlist options;parameters)}
resumed:{[s;values]
  net:layer[]; copyparms(net;dict`weight`bias!values);
  m:model(net;loss`mse;opt(s;net));
  do[2;backstep(m;x;y)];
  raze over value dict parms m}
adam:saved[`adam;`lr`beta1`beta2`eps`decay`amsgrad!(.1;.9;.999;1e-8;0f;0b);
  `step`exp_avg`exp_avg_sq`max_exp_avg_sq!/:((2;cell -1.77666676e;cell .17835547e;::);(2;1#-.50333339e;1#.014435445e;::))]
rmsprop:saved[`rmsprop;`lr`alpha`eps`decay`momentum`centered!(.1;.99;1e-8;0f;.5;0b);
  `step`square_avg`momentum`grad_avg!/:((2;cell 1.75154483e;cell 1.29663038e;::);(2;1#.223544478e;1#2.75513792e;::))]
lamb:saved[`lamb;`lr`globalnorm!(.1;1b);
  `step`exp_avg`exp_avg_sq!/:((2;cell -.18272756e;cell .00184864248e);(2;1#-.0520559102e;1#.000150357693e))]
sgd:saved[`sgd;`lr`momentum!.01 .9;{enlist[`momentum_buffer]!enlist x}each(cell -18.0466671e;1#-5.15777779e)]
history:`func_evals`n_iter`t`prev_loss`d`h_diag`prev_flag_grad`old_dirs`old_stps`ro`al!(2;2;.5;1.34218752;
  .286774546 .049663838e;.0641014278e;-4.38333368 -.966666818e;enlist 5.95000029 2.0333333e;
  enlist .387499988 .112499997e;1#.394574612e;.71311146e,99#(::))
lbfgs:{saved[`lbfgs;`lr`iter`eval`gradtol`changetol`history!(.5;1;1;1e-7;1e-9;100);(x;(0#`)!())]}
.check.close["resumed[adam;.698995531 .19858104]";.889374197 .384010762e]
.check.close["resumed[rmsprop;1.37033713 .724486232]";.972073913 -.0516327992e]
.check.close["resumed[lamb;.605000019 .109999985]";.732050061 .133099988e]
.check.close["resumed[sgd;.783800006 .0815777779]";1.23181951 .20203577e]
.check.close["resumed[lbfgs history;1.03088725 .137331918]";1.15737188 .118278533e]
.check.match["first state[opt(adam;layer[])][`parms]`buffers";first adam[`parms]`buffers]
.check.match["key first state[opt(lbfgs history;layer[])][`parms]`buffers";-1_key history]

/ A state that does not fit is refused.
damaged:{[name;new] b:adam[`parms]`buffers; opt(saved[`adam;first adam`options;(@[b 0;name;:;new];b 1)];layer[])}
.check.fails["damaged[`exp_avg;1 2e]";"opt: in the buffers of `weight, exp_avg must be 1 x 1, got 2"]
.check.fails["damaged[`exp_avg;cell 1]";"opt: *exp_avg must hold reals or floats, got long values"]
.check.fails["damaged[`exp_avg_sq;::]";"opt: *exp_avg_sq is missing"]
.check.fails["damaged[`step;-1]";"opt: *step must be a count, got -1"]
.check.fails["damaged[`step;0W]";"opt: *step must be a count*"]
.check.fails["damaged[`step;1.5]";"opt: *step must hold a long*"]
.check.fails["damaged[`exp_average;1]";"opt: *unknown buffer `exp_average*"]
.check.fails["opt(adam;module enlist(`linear;2;1))";"opt: `weight is 1 x 1 in the state, but 1 x 2 in the module"]
.check.fails["opt(adam;net)";"opt: unknown parameter `weight*"]
.check.fails["opt(@[adam;`parms;{update parmgroup:0 1 from x}];layer[])";"opt: `bias is in group 1*"]
.check.fails["opt(lbfgs @[history;`d;:;1 2 3e];layer[])";"opt: *d must be 2, got 3"]
.check.fails["opt(lbfgs @[history;`ro;:;1 2e];layer[])";"opt: *ro must be 1, got 2"]
.check.fails["opt(lbfgs @[history;`old_stps;:;()];layer[])";"opt: *old_stps is missing"]
.check.fails["opt(lbfgs `h_diag _ history;layer[])";"opt: *h_diag is missing"]

/ LAMB leaves the gradients alone, and zero gradients leave the parameters alone.
t:tensor(1 2f;`grad)
o:opt(`lamb;t)
.check.match["backward(t;0 0); step o; tensor t";1 2f]
.check.match["backward(t;3 4); step o; grad t";3 4f]

/ A step that one parameter cannot take changes none.
net:module enlist(`embed;3;1;`sparse,1b)
t:tensor(1 2f;`grad)
o:opt(`adam;t); opt(o;net); backward(t;1 1); backward Sum forward(net;0 1);
.check.fails["step o";"step: adam cannot use sparse gradients*"]
.check.match["tensor t";1 2f]
.check.done[]
