/ As a module of KDB-X, in a process that has Kiln too.
\l kilnscore.q
module:(`kilnscore 2:(`kexport;1))[]
rest:get`:rest
.check.match["key module";`load`save`score`peek`prepare`explain`forget`swap`columns`health]
plan:.kiln.compile[.kiln.load`:model.safetensors;::]
.check.match["count .kiln.score[plan;rest]";300]
.check.true"(get`:exact)~module[`score][module[`load]`:first.plan;rest]"
.check.fails["module[`health]plan";"*a plan that kilnscore has loaded*"]
