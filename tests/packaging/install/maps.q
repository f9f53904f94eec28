/ Prints what the process has mapped, after some work.
\l kiln.q
.kiln.Exp .kiln.mm(64 64#1f;64 64#1e-3);
-1 system"cat /proc/",string[.z.i],"/maps";
