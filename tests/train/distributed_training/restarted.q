/ Rank 1 dies in its first attempt, and torchrun starts both again.
seen:()
doomed:me&0="J"$getenv`TORCHELASTIC_RESTART_COUNT
watch:{[row] seen,:row`epoch;if[doomed&3=row`epoch;system"kill -9 ",string .z.i]}
fitted resuming,enlist[`callback]!enlist watch;
.check.match["seen";3 4 5]
