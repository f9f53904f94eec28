/ plot draws a history in a file. test_plot.py has the checks that read what it prints.
\l helpers/check.q
\l kiln.q

file:hsym`$first system"mktemp --suffix=.svg"
history:([]epoch:1 2 3;loss:4 1 0f)
/ The axes run from 130 to 640 across, and from 360 up to 40.
line:"*M130.0 40.0h0L385.0 280.0L640.0 360.0*"
.check.true".kiln.plot(history;`loss;file); any read0[file]like line"
hdel file;

.check.done[]
