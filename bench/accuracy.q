/ Runs learn on STEM.train.csv, whose last column is the target, and predicts STEM.test.csv.
/ Usage: kiln bench/accuracy.q STEM TYPES, where TYPES are the columns' letters.
/ It prints the seconds that learn took, and writes the files that accuracy.py reads.
\l kiln.q
system"l ",1_string` sv first[` vs hsym .z.f],`timing.q
.kiln.setting(`threads;1);

file:{[suffix] hsym`$.z.x[0],suffix}
read:{[suffix] (.z.x 1;enlist",")0:file suffix}
train:read".train.csv"
test:read".test.csv"
target:last cols train
options:`y`seed`quiet!(target;1;1b)
/ Simulated ticks are in order of time.
if[target=`ret;train:update time:i from train;options[`time]:`time];

start:.z.p
model:.kiln.learn[train;options]
-1"seconds ",string 1e-9*"j"$.z.p-start;

hasClasses:11h=type test target
predictions:$[hasClasses;raze flip value flip .kiln.probabilities[model;test];.kiln.predict[model;test]]
file[".predictions"]1:14_-8!predictions;
plan:.kiln.compile[model;enlist[`probabilities]!enlist hasClasses]
if[`aten in .kiln.explain[plan]`engine;'"the plan has a step in ATen"];
writeSample[file;.1;plan;1000#test;0e]
exit 0
