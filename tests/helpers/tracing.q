/ Compiles the q function `forward`, as the module `net`.
op:.kiln.aten
randn:{[size] .kiln.tensor(`randn;size)}
traced:{[] .kiln.module enlist(`callback;`forward;`forward)}
tracing:enlist[`trace]!enlist 1b
stepsOf:{[size;opts] .kiln.explain .kiln.compile[net;(enlist[`size]!enlist size),opts]}
