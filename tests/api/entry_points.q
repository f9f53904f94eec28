/ fns lists only what ktorch has, and api lists no function twice.
\l helpers/check.q
\l kiln.q

fns:(`ktorch 2:(`fns;1))[]
.check.match["count each fns[`help]each`function`module`loss";429 128 21]
.check.match["{count[x]-count distinct x}.kiln.help[`function]`function";0]

.check.done[]
