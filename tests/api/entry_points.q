/ fns lists only what ktorch has. api lists no function twice, and describes every kind.
\l helpers/check.q
\l kiln.q

fns:(`ktorch 2:(`fns;1))[]
.check.match["count each fns[`help]each`function`module`loss";429 128 21]
.check.match["{count[x]-count distinct x}.kiln.help[`function]`function";0]

/ A kind that has neither a class in PyTorch nor a description would be summarised as "As .".
summaries:raze{.kiln.help[x]`summary}each`module`loss`optimizer
.check.match["sum(0=count each summaries)|summaries like\"As .\"";0i]
.check.match["{`summary in cols fns[`help]x}each`module`loss`optimizer";000b]

.check.done[]
