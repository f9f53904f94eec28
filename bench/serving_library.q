/ Prints the seconds that a library takes to load, and that a tick takes with each saved plan.
/ Usage: serving_library.q kiln|kilnscore FOLDER NAME..
start:.z.p
system"l ",.z.x[0],".q"
-1"load ",string 1e-9*"j"$.z.p-start;

system"l ",1_string` sv first[` vs hsym .z.f],`serving_ticks.q
rows:value each quotesOf[2000;10]
names:2_.z.x
plans:{[name] .kiln.load hsym`$.z.x[1],"/",name,".plan"}each names
pass:{[plan] score:.kiln.score plan;start:.z.p;score each rows;1e-9*("j"$.z.p-start)%count rows}

/ The plans take turns, so that a change in load falls on all of them.
pass each plans;
-1 names,'" ",'string min{[turn] pass each plans}each til 25;
exit 0
