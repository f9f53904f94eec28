/ Each of kilnscore.so's functions.
.check.match["asc key[`.kiln]except`";asc`load`save`score`peek`prepare`explain`forget`swap`columns`health]
.check.match[".kiln.prepare plan";0]
.check.true"near[.kiln.peek[plan;rest];expected 0]"
.check.match[".kiln.save(`:copy.plan;plan)";`:copy.plan]
.check.true"near[.kiln.score[plan]each value each 100#rest;100#expected 0]"
.check.match[".kiln.swap[plan].kiln.load\"second.plan\"";`kept`lost`notes!(4;0;())]
.check.true"near[.kiln.score[plan;value flip 100_rest];100_expected 1]"
.check.true"near[.kiln.score[.kiln.load`:copy.plan;rest];expected 0]"
.check.match["(-8!.kiln.score[.kiln.load`:first.plan;rest])";-8!get`:exact]
.check.match["first .kiln.explain[plan]`operation";`encode]
.kiln.forget(plan;`a);
.check.match["`scored`groups`swaps#.kiln.health plan";`scored`groups`swaps!584 3 1]
