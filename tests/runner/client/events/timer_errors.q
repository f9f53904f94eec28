/ The timer goes on after an error, until it is stopped.
n:0;start:.z.p
.z.ts:{if[3>n+:1;'"early"];system"t 0";0N!(type x;x>=start+0D00:00:00.06)}
\t 20
