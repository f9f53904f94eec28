/ A model with groups and a window, and its plan.
\d .kiln
trade:([]sym:200#`A`B`C`D;px:100+sin til 200;size:til 200;ret:cos til 200);
m:newModel module seq(`sequential;`flatten;(`linear;0N;8);`relu;(`linear;8;1));
fit[m;trade;`by`window`epochs`quiet!(`sym;4;1;1b)];
plan:compile[m;::]; rows:{x}each 4#trade;
