/ Loads Kiln, and uses both libtorch and a plan.
\l kiln.q
x:.kiln.tensor(`randn;512 512); .kiln.mm(x;x);
.kiln.score[.kiln.compile[.kiln.module(`linear;8;64);`size,8];4 8#1e];
