/ Compares plans with their modules. The modules are checked against PyTorch elsewhere.
flat:{"f"$(raze/)x,()}
close:{[tolerance;x;y]
  x:flat x; y:flat y;
  $[null[x]~null y;all tolerance>=0^abs[x-y]%1+abs y;0b]}
noise:{[array] .kiln.tensor .kiln.tensor(`rand;.kiln.tensor array)}
/ Initial values hide mistakes: scales are one, and shifts and means are zero.
stir:{[net]
  move:{[access;net;name]
    old:.kiln.tensor access(net;name);
    if[8h=type(raze/)old,();access(net;name;old+.1e*noise old)]};
  move[.kiln.parm;net]each .kiln.parmnames net;
  move[.kiln.buffer;net]each .kiln.buffernames net;
  net}
inputs:{[size;n] .kiln.tensor .kiln.tensor(`randn;n,size)}
/ A copy by way of a file, unless the plan needs libtorch or q.
reloaded:{[plan]
  $[`aten in .kiln.explain[plan]`engine;plan;.kiln.load .kiln.save[`:copy.plan;plan]]}
/ One input, batches that fill every size of tile, and an input with a null.
agrees:{[net;x;size;opts;tolerance]
  plan:.kiln.compile[net;(enlist[`size]!enlist size),opts];
  expected:{$[count[x]=count y;y;first y]}[x].kiln.evaluate(net;x);
  spoilt:$[7h=type(raze/)x;x 0;.[x 0;(count size,())#0;:;0Ne]];
  all(close[tolerance;.kiln.score[plan;x];expected];
    (-8!.kiln.score[plan;x])~-8!.kiln.score[reloaded plan;x];
    close[tolerance;.kiln.score[plan]each 2#x;2#expected];
    close[tolerance;.kiln.score[plan;23#x];23#expected];
    null[flat .kiln.score[plan;spoilt]]~null flat 1#.kiln.evaluate(net;(spoilt;x 1)))}
engines:{[net;size] distinct .kiln.explain[.kiln.compile[net;(`size;size)]]`engine}
