/ What bind gives, what it leaves alone, and what it refuses. test_bind.py checks its values.
\l helpers/check.q
\l kiln.q

network:{[layers] .kiln.module .kiln.seq enlist[`sequential],layers}
linear:{[inputs;outputs] .kiln.module enlist(`linear;inputs;outputs)}
one:{[name;item] enlist[name]!enlist item}
t:([]sym:`a`b`a`b;px:1 2 3 4f;size:10 20 30 40;side:`B`S`S`Z;ret:.1 .2 .3 .4)
sides:one[`side;`S`B]

/ Values are raw by default, and the history is empty.
net:linear[2;1]
m:.kiln.bind[net;one[`x;`px`size]]
.check.close["\"e\"$.kiln.predict[m;t]";first each .kiln.evaluate(net;flip"e"$t`px`size)]
.check.match["select column,role,encoding from .kiln.encoding m";([]column:`px`size`prediction;role:`x`x`y;encoding:3#`raw)]
.check.match["(count;cols)@\\:.kiln.history m";(0;`epoch`loss`lr`rows`skipped`dropped`seconds)]
.check.match[".kiln.parmnames m";`weight`bias]
.check.match["count each .kiln.predict[.kiln.bind[linear[2;3];one[`x;`px`size]];t]";4#3]
.check.fails[".kiln.predict[m;update px:2024.01.02 from t]";"*column `px holds dates*"]

/ A network that gives its input back shows what it is given.
given:{[opts] .kiln.predict[.kiln.bind[.kiln.module`flatten;opts];t]}
.check.match["given`x`categories!(`side`px;sides)";(0 1 1f;1 0 2f;1 0 3f;0 0 4f)]
.check.match["given`x`categories!(`side;one[`side;`S`B`])";(0 1 0f;1 0 0f;1 0 0f;0 0 1f)]
.check.match["given`x`categories!(`side;one[`side;\"SB\"])";(0 1f;1 0f;1 0f;0 0f)]
.check.match["domain:`B`S; given`x`categories!(`side;one[`side;`domain$`S`B])";(0 1f;1 0f;1 0f;0 0f)]
.check.match["given`x`mean`encode!(`px`size;1;one[`size;`raw])";(0 10f;1 20f;2 30f;3 40f)]
.check.match["given`x`by`deviation`encode!(`px;`sym;one[`px;1 4];one[`px;`standard`change])";(0n 0n;0n 0n;3 .5;4 .5)]
.check.match["given`x`schema`encode!(`px`size;0#t;one[`px;`raw])";flip"f"$t`px`size]

/ encode gives the inputs of the model's own module.
m:.kiln.bind[linear[3;1];`x`y`categories!(`side`px;`ret;sides)]
.check.close["first each .kiln.evaluate(m;.kiln.tensor .kiln.encode[m;t]`inputs)";"e"$.kiln.predict[m;t]]
.check.true["{.kiln.state[x]~.kiln.state .kiln.module .kiln.state x}.kiln.module m"]

/ The module and the random numbers are as they were, and a model of floats keeps its precision.
net:network((`linear;2;2);(`batchnorm1d;2);`drop;(`linear;2;1))
before:.kiln.state net
draw:{.kiln.tensor .kiln.tensor(`randn;3)}
.kiln.seed 1; drawn:draw[];
.check.match[".kiln.seed 1; .kiln.bind[net;one[`x;`px`size]]; (draw[];.kiln.state net)";(drawn;before)]
net:linear[3;1]; .kiln.to(net;`double); .kiln.parm(net;`weight;enlist 1 0 1e-8); .kiln.parm(net;`bias;enlist 0f);
.check.close[".kiln.predict[.kiln.bind[net;`x`categories!(`side`px;sides)];t]1";1+2e-8]

/ An index that the network has no code for gives a null, and cannot be trained on.
embedding:{[rows] network((`embed;rows;1);`flatten)}
indexed:`x`y`categories`encode!(`side;`ret;sides;one[`side;`index])
m:.kiln.bind[embedding 2;indexed]
.check.match["null .kiln.predict[m;t]";0001b]
.check.fails[".kiln.fit[m;t;one[`quiet;1b]]";"fit: cannot train on a value of an index column*"]
.check.match["count .kiln.fit[m;3#t;`quiet`resume`epochs!(1b;1b;2)]";2]
.check.fails[".kiln.fit[m;3#t;one[`x;`px]]";"*keeps the encoding*"]
.check.fails[".kiln.bind[embedding 1;indexed]";"bind: the columns make a row of 1 indices, which the network refuses: *got 1"]

/ Networks that do not fit.
.check.fails[".kiln.bind[m;::]";"bind: the first argument must be a module, got a model"]
.check.fails[".kiln.bind[linear[0N;1];one[`x;`px]]";"*still 0N*"]
.check.fails[".kiln.bind[linear[4;1];`x`categories!(`side`px;sides)]";"*a row of 3 floats, which the network refuses: linear needs 4*"]
.check.fails[".kiln.bind[linear[1;3];`x`y!(`px;`a`b)]";"bind: the targets need 2 outputs a row, and the network gives 3"]
.check.fails[".kiln.bind[linear[1;3];`x`classes!(`px;`a`b)]";"bind: the targets need 2 outputs a row, and the network gives 3"]
.check.fails[".kiln.bind[linear[1;1];`x`window!(`px;4)]";"*an output for each step of the window*"]
.check.fails[".kiln.bind[linear[1;1];indexed,one[`x;`px`side]]";"*second input, and the network takes only one"]
.check.fails[".kiln.bind[network((`gru;1;2);`laststep);`x`window!(`px;4)]";"*mixes the rows of a batch*"]
.check.fails[".kiln.bind[.kiln.module enlist(`mean;0 1);one[`x;`px]]";"*must give a row for each*"]

/ Logits and probabilities are never guessed at.
.check.fails[".kiln.bind[linear[1;1];`x`classes!(`px;`a`b)]";"*one output for two classes: set the option output*"]
.check.fails[".kiln.bind[network((`linear;1;2);(`softmax;1));`x`classes!(`px;`a`b)]";"*outputs sum to 1*"]
.check.fails[".kiln.bind[network((`linear;1;2);(`logsoftmax;1));`x`output!(`px;`probabilities)]";"*do not lie from 0 to 1*"]

/ Options that are missing, or that contradict one another.
refuses:{[opts;pattern] tried::(`x`y!(`px`size;`ret)),opts; .check.fails[".kiln.bind[.kiln.module enlist(`mean;1);tried]";"bind: ",pattern]}
refuses[one[`x;()];"the option x is needed*"]
refuses[one[`weight;`px];"unknown option `weight*"]
refuses[one[`window;0];"window must be at least 1*"]
refuses[one[`nulls;`skip];"unknown nulls `skip*"]
refuses[one[`mean;1 2 3];"mean must have 2 numbers, for `px`size, got 3*"]
refuses[one[`mean;one[`px;1 2]];"mean of `px must have 1 number, got 2; a column of vectors needs the option schema"]
refuses[one[`mean;one[`typo;1]];"mean names `typo, which is in neither x nor y"]
refuses[one[`mean;1 0n];"mean must be numbers*"]
refuses[one[`mean;1 0w];"mean must be finite*"]
refuses[one[`deviation;1 0];"deviation must be above 0, got 0"]
refuses[`y`mean!(`px;one[`px;1]);"mean names `px, which is in both x and y*"]
refuses[`mean`encode!(one[`px;1];one[`px;`raw]);"mean of `px is of no use*"]
refuses[one[`encode;one[`px;`standard]];"column `px is encoded as standard, and has no mean or deviation"]
refuses[one[`encode;one[`ret;`raw]];"encode names `ret, which is not in x"]
refuses[`nulls`mean!(`mean;one[`px;1]);"nulls is `mean, and column `size has no mean"]
refuses[one[`encode;one[`px;`onehot]];"column `px needs its categories"]
refuses[`x`schema!(`side;t);"column `side needs its categories"]
refuses[`categories`encode!(one[`px;1 2];one[`px;`raw]);"column `px has categories, and is encoded as neither*"]
refuses[one[`categories;one[`ret;1 2]];"categories names `ret, which is not in x*"]
refuses[one[`categories;one[`px;1 2 1]];"the categories of `px have 1 twice"]
refuses[one[`categories;one[`px;1 0w]];"an infinity cannot be a category"]
refuses[one[`categories;one[`px;("ab";"cd")]];"the categories of `px must be a list of symbols or other atoms*"]
refuses[one[`categories;one[`px;til 65537]];"the categories of `px are more than the limit of 65536"]
refuses[`categories`schema!(one[`px;`a`b];t);"the categories of `px are symbols, and the schema's column holds floats"]
refuses[`encode`schema!(one[`px;`timeofday];t);"column `px holds floats, which cannot be encoded as timeofday"]
refuses[`y`schema!(`side;t);"the target `side needs its classes"]
refuses[one[`classes;`a`];"the classes of `ret must be two or more, and none null"]
refuses[`classes`output!(`a`b;`values);"output is `values, which have no classes"]
refuses[`output`mean!(`logits;one[`ret;1]);"mean of `ret is of no use*"]
.check.done[]
