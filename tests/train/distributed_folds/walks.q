/ Two ranks share the folds, and get what one process does.
calls:0
make:{[rows;options] calls+:1; .kiln.learn[rows;(`x`y`epochs`quiet!(`a`s;`y;1;1b)),options]}
spans:`folds`seed`quiet!(3;7;1b)
walked:{.kiln.walk[make[;()!()];t;spans]}
tuned:{.kiln.tune[make;t;spans,`folds`grid!(1;enlist[`lr]!enlist .01 .1)]}
alone:(walked[];tuned[])
.kiln.join[];
calls:0
.check.match["(walked[];tuned[])";alone]
.check.match["calls";3 2 me]
.check.match[".kiln.world[]`size";2]
.check.fails[".kiln.walk[{$[me;'\"no\";make[x;()!()]]};t;spans]";"*fold 1: no"]
.check.true"same .kiln.predict[.kiln.learn[t;`x`y`epochs`quiet`budget!(`a`s;`y;2;1b;600)];t]"
