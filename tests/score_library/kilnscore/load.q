/ Loads kilnscore.so alone, and what prepare.q left.
\l kilnscore.q
near:{[x;y] all 1e-4>abs[x-y]%1+abs y}
rest:get`:rest; expected:get`:expected; plan:.kiln.load`:first.plan
proc:{[name] system"cat /proc/",string[.z.i],"/",name}
