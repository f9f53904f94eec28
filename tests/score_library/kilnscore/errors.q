/ What kilnscore.so refuses.
.check.fails[".kiln.load`:model.safetensors";"load: *it is not a plan: compile*"]
.check.fails[".kiln.load`:absent";"load: cannot read absent: No such file*"]
.check.fails[".kiln.load(`:first.plan;1)";"load: argument 2 *; the forms are file"]
.check.fails[".kiln.score[1;rest]";"score: the first argument must be a plan *"]
.check.fails[".kiln.health .kiln.health";"health: the argument must be a plan *"]
.check.fails[".kiln.score[plan;1 2]";"score: a list must have the values or *"]
.check.fails[".kiln.save[`:absent/plan;plan]";"save: cannot write absent/plan: *"]
