/ Compiles and scores the files that the test saves.
planOf:{[file] .kiln.compile[.kiln.load file;()!()]}
/ The operations that the plan leaves to libtorch.
leftOver:{[plan] exec operation from .kiln.explain plan where engine=`aten}
arrays:{[file] named:.kiln.dict .kiln.load file; named asc key named}
outputs:{[result] $[98h=type result;value flip result;99h=type result;value result;enlist result]}
scored:{[plan;inputs] outputs .kiln.score[plan;$[1=count inputs;first inputs;inputs]]}
near:{[results;expected] all 1e-4>abs flat[results]-flat expected}
