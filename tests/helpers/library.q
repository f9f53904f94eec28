/ Loads the assertions, and puts ktorch's functions in the root namespace.
/ A script's argument picks the entry point: fns (the default) or api.
\l helpers/check.q

.test.entry:`$first .z.x,enlist"fns"
.test.manual:.test.entry=`fns
.test.names:key(`ktorch 2:(`fns;1))[]
.test.names set'($[.test.manual;`ktorch;`kiln]2:(.test.entry;1))[].test.names;

/ The q value of a result, whether it is a handle or q data already.
.test.read:{[result] $[mapped result;return result;result]}

if[count getenv`KILN_COVERAGE;system"l helpers/covered.q"]
