/ Blocks of every size do not overlap.
\l helpers/check.q
\l kiln.q

sizes:distinct 1+raze -1 0 1+/:16*1+(til 70),100 1000 10000 65535
filled:{.kiln.tensor(`full;x;x;`int)}
whole:{all{(x#"i"$x)~.kiln.tensor y}'[x;filled each x]}
.check.match["whole each(sizes;reverse sizes;sizes)";111b]

.check.done[]
