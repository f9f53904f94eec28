/ Prints a running total, and subscribes again after losing the port given.
total:0;upd:{[t;x] total+:sum$[98h=type x;x`n;x 0];0N!total}
join:{total::0;-11!last h"(.u.sub[`t;`];`.u `i`L)";system"t 0"}
.z.ts:{if[not null h::@[hopen;(`$"::",.z.x 0;1000);0Ni];join[]]}
.z.pc:{-1"lost";system"t 10"}
.u.end:{exit 4}
.z.ts[]
