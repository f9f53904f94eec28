/ The state of fused optimizers after very many steps.
\l helpers/check.q
\l helpers/fused.q

/ The count goes on past what a real can hold.
w:leaf tensor 1 2e; o:opt(`adam;w); pull[w;1e]; step o; s:state o
s[`parms]:update buffers:{@[x;`step;:;16777216]}each buffers from s`parms
.check.match["o:opt(s;w); do[3;step o]; first[buffers o]`step";16777219]

/ The state of a dead unit ends at zero, and not among the subnormals.
dead:{[rule;options]
  o:opt(rule;w:leaf tensor 40#1e),options;
  pull[w;1e]; step o;
  zerograd o; pull[w;0e]; do[1100;step o];
  first buffers o}
.check.true"all 0=raze dead[`adam;.001 .9 .9]`exp_avg`exp_avg_sq"
.check.true"all 0=raze dead[`sgd;.001 .9]`momentum_buffer"
/ The host's own arithmetic still has subnormals.
.check.true"0<1e-300%1e10"

.check.done[]
