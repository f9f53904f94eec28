/ Times plans of the files that imported.py left in a folder.
/ Usage: kiln bench/imported.q FOLDER SECONDS NETWORK FORM..
\l kiln.q
system"l ",1_string` sv first[` vs hsym .z.f],`timing.q
.kiln.setting(`threads;1)
stem:.z.x[0],"/",.z.x 2
file:{[suffix] hsym`$stem,suffix}

/ A network with two inputs is given a list of both.
data:value .kiln.dict .kiln.load file".data"
inputs:$[1=count data;first data;flip data]

/ The MLP is also written as modules, and as a q function of their weights.
layers:{[] net:.kiln.module .kiln.seq(`sequential;(`linear;32;64);`relu;(`linear;64;64);`relu;(`linear;64;1));
  .kiln.loadinto[net;file".weights";::];
  net}
dense:{[layer;x] .kiln.aten(`linear;x;.kiln.parm(written;` sv layer,`weight);.kiln.parm(written;` sv layer,`bias))}
perceptron:{[m;x] dense[`4].kiln.relu dense[`2].kiln.relu dense[`0]x}

planOf:{[form]
  $[form~"modules";.kiln.compile[layers[];enlist[`size]!enlist 32];
    form~"traced";[written::layers[];.kiln.compile[.kiln.module enlist(`callback;`mlp;`perceptron);`size`trace!(32;1b)]];
    .kiln.compile[.kiln.load file".",form;::]]}
firstOutput:{[result] $[99h=type result;first value result;result]}

{[form]
  plan:planOf form;
  outputs:firstOutput each .kiln.score[plan]each inputs;
  writeSample[{[form;suffix] file".",form,suffix}form;"F"$.z.x 1;plan;inputs;outputs]}each 3_.z.x;
exit 0
