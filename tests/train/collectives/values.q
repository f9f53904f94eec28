/ The value of each collective on three ranks, and what is said when they disagree.
/ Which of the signals up to 28 are ignored, and which are caught.
handlers:{-7#'system"grep -E '^Sig(Ign|Cgt)' /proc/",string[.z.i],"/status"}
before:handlers[]
.check.match[".kiln.join[]";`rank`size`localrank!me,3 0]
.check.fails[".kiln.join[]";"*already joined*"]
.check.match[".kiln.allreduce[(1 2f;3 4f)*me+1;`sum]";(6 12f;18 24f)]
.check.match[".kiln.allreduce[me*1 2;`mean]";1 2f]
.check.match[".kiln.allreduce[\"e\"$me;`mean]";1e]
.check.match[".kiln.allreduce[\"h\"$me*1 -1;`min]";0 -2h]
.check.match[".kiln.allreduce[me=0 5;`max]";10b]
.check.match[".kiln.allreduce[30000h;`sum]";90000]
.check.match[".kiln.allreduce[1,(1 0N 1)me;`sum]";3 0N]
gaps:(0n 1 1;1 0n 1;1 1 0n)[me],me+1f
.check.match[".kiln.allreduce[gaps]each`min`max";(0n 0n 0n 1;0n 0n 0n 3)]
.check.match[".kiln.allreduce[0#0f;`sum]";0#0f]
.check.match[".kiln.broadcastfrom[\"h\"$me+0 1;2]";2 3h]
.check.match[".kiln.allgather me";0 1 2]
.check.match[".kiln.allgather me=0 1";(10b;01b;00b)]
t:.kiln.tensor 1 2e*me
.check.match[".kiln.tensor .kiln.allreduce[t;`sum]";3 6e]
.check.match[".kiln.tensor t";1 2e*me]

.check.fails[".kiln.allreduce[til 1+me;`sum]";"*disagree*of 1 long*of 2 long*"]
.check.fails[".kiln.allgather(1e;1i;1e)me";"*disagree*float*int*"]
.check.fails[".kiln.allreduce[1f;`sum`mean`sum me]";"*disagree*(sum)*(mean)*"]
.check.fails[".kiln.broadcastfrom[1;me]";"*disagree*from rank 0*from rank 1*"]
.check.fails["$[me=2;.kiln.barrier[];.kiln.allgather 1]";"*disagree*rank 2 at barrier"]
.check.fails[".kiln.broadcastfrom[1;0 7 0 me]";$[me=1;"*got 7";"*rank 1 failed: *got 7"]]
.check.match[".kiln.allreduce[1;`sum]";3]
.check.match["handlers[]";before]

/ No rank passes the barrier until the slowest has reached it.
if[me=2;system"sleep .3; touch reached"]
.check.match[".kiln.barrier[]; key`:reached";`:reached]

.check.match[".kiln.leave[]; .kiln.world[]";`rank`size`localrank!0 1 0]
.kiln.join[]
.check.match[".kiln.allreduce[1;`sum]";3]
