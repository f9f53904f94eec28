/ A function of several arguments takes them in brackets, in a list, or one at a time.
\l helpers/check.q
\l kiln.q
is:.check.match;fails:.check.fails

folder:first system"mktemp -d"
file:{hsym`$folder,"/",x}
t:([]a:.1*til 20;y:20#01b)
options:`epochs`quiet!(2;1b)
new:{[] .kiln.seed 1; net:.kiln.module enlist(`linear;1;1); .kiln.model(net;.kiln.loss`bcelogits;.kiln.opt(`sgd;net;.1))}
.kiln.fit[m:new[];t;options];
expected:.kiln.probabilities[m;t]
holdsModel:{[path] expected~.kiln.probabilities[.kiln.load path;t]}

is["holdsModel .kiln.save(file\"list\";m)";1b]
is["holdsModel .kiln.save(folder,\"/string\";m)";1b]
is["holdsModel .kiln.save[file\"projected\"]m";1b]
is["holdsModel .kiln.save[folder,\"/projected string\"]m";1b]
is["holdsModel .kiln.save[;m]file\"elided\"";1b]
is["holdsModel .[.kiln.save;(file\"applied\";m)]";1b]
is["holdsModel each .kiln.save'[file each(\"e1\";\"e2\");(m;m)]";11b]
is["holdsModel each(file each(\"i1\";\"i2\")).kiln.save'(m;m)";11b]
is["holdsModel each .kiln.save each((file\"l1\";m);(file\"l2\";m))";11b]
is["(type .kiln.save file\"unsaved\";key file\"unsaved\")";(104h;())]
fails[".kiln.save(m;file\"swapped\")";"save: the file must be *"]
fails[".kiln.save(file\"one\";file\"two\")";"save: what is saved must be a handle*"]
fails[".kiln.save(file\"three\";m;1)";"save: expected 2 arguments, got 3*"]

is[".kiln.fit(other:new[];t;options); .kiln.probabilities(other;t)";expected]
is[".kiln.fit[other:new[]][t]options; .kiln.probabilities[other]t";expected]
is[".kiln.fit[other:new[];t]options; .kiln.probabilities[other]t";expected]
is["(.kiln.predict(m;t);.kiln.encode[(m;t)]`rows)";(.kiln.predict[m;t];til 20)]
is[".kiln.score[.kiln.compile(m;::);t]";.kiln.predict[m;t]]
is["x:.kiln.tensor 1 2; .kiln.use(x;3 4 5); .kiln.tensor x";3 4 5]

/ A list may leave out the options.
weights:.kiln.save[file"weights";net:.kiln.module enlist(`linear;1;1)]
is[".kiln.loadinto(other:.kiln.module enlist(`linear;1;1);weights); .kiln.evaluate(other;1 1#2e)";.kiln.evaluate(net;1 1#2e)]

/ An array is a first argument, and no list of arguments.
is[".kiln.allreduce[(1 2;3 4)]`sum";(1 2;3 4)]
is["(.kiln.allreduce(1 2;`sum);.kiln.broadcastfrom(1 2;0);.kiln.broadcastfrom[1 0]0)";(1 2;1 2;1 0)]
is[".kiln.broadcastfrom[7;0]";7]

system"rm -r ",folder;
.check.done[]
