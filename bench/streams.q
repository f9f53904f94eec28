/ Times the ticks of a network that streams.py has exported.
/ Usage: kiln bench/streams.q STEM SECONDS WINDOW GROUPS
\l kiln.q
system"l ",1_string` sv first[` vs hsym .z.f],`timing.q
.kiln.setting(`threads;1)
file:{[suffix] hsym`$.z.x[0],suffix}
seconds:"F"$.z.x 1
window:"J"$.z.x 2
syms:`$"s",'string til"J"$.z.x 3

/ A tick is a row with a symbol and a vector of features.
rows:.kiln.dict[.kiln.load file".data"]`rows
options:`x`by`window`schema!(`x;`sym;window;([]x:1#rows))
plan:.kiln.compile[.kiln.bind[.kiln.load file".pt2";options];::]
prepared:{[tick] score:.kiln.score[plan;tick]; .kiln.prepare plan; score}
outputs:(window-1)_prepared each([]sym:count[rows]#first syms;x:rows)

/ The other groups' windows are filled for up to a second. Those of the costly networks stay partly
/ empty, which saves them no work.
ticksOf:{[symbols] ([]sym:symbols;x:rows count[symbols]?count rows)}
deadline:.z.p+0D00:00:01
do[window;if[.z.p<deadline;.kiln.score[plan;ticksOf syms]]];
.kiln.prepare plan;

/ Each pass draws its symbols afresh.
timeParts:{[tick] start:.z.p; .kiln.score[plan;tick]; answered:.z.p; .kiln.prepare plan; (answered;.z.p)-start}
parts:flip timesFor[seconds;{timeParts each ticksOf 256?syms}]
.kiln.score[plan;ticksOf syms];
unprepared:timesFor[seconds;{timeCall[plan]each ticksOf 256?syms}]
{[part;times] writeTimes[{[part;suffix] file part,suffix}part;outputs;times]}'[
  (".answer";".whole";".unprepared");parts,enlist unprepared];
exit 0
