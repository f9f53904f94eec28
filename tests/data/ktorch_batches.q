/ A model's data, and stepping through it or through tensors a batch at a time.
\l helpers/library.q

manual:0h=type tensor 0
m:model(module`identity;loss`mse;opt`sgd)

.check.match["(batchinit m;testinit m;restore m;testrestore m;datasize m;testsize m)";-1 -1 -1 -1 0 0]
.check.match["(batch m;testbatch m;data m;input m;target m;shuffle m)";(0b;0b;(::;::);::;::;::)]
.check.fails["backstep m";"backstep: there is no data*"]

train(m;`batchsize;3); test(m;`batchsize;4);
.check.match["(data(m;til 7;10+til 7);testdata(m;til 5;20+til 5))";3 2]
.check.match["r:(); while[batch m; r,:enlist(datasize m;data m)]; r";((3;(0 1 2;10 11 12));(3;(3 4 5;13 14 15));(1;(1#6;1#16)))]
.check.match["r:(); while[testbatch m; r,:enlist(testsize m;testdata m)]; r";((4;(0 1 2 3;20 21 22 23));(1;(1#4;1#24)))]
.check.match["(datasize m;testsize m)";7 5]
.check.match["batch m; batch m; (return input m;return target m)";(3 4 5;13 14 15)]
.check.match["testbatch m; (return testinput m;return testtarget m)";(0 1 2 3;20 21 22 23)]
.check.match["(restore m;testrestore m)";7 5]
.check.match["(datasize m;testsize m)";7 5]
.check.match["batch m; testbatch m; r:(batchinit m;testinit m); r,(datasize m;testsize m)";3 2 7 5]
.check.match["shuffle m; data m";(til 7;10+til 7)]
.check.match["train(m;`droplast;1b); r:(); while[batch m; r,:datasize m]; r";3 3]
.check.match["train(m;`droplast`task`tasks;(0b;1;2)); r:(); while[batch m; r,:first data m]; r";3 4 5]
train(m;`task`tasks;0 1);

/ Either side may be set alone, and is paired with the other in the order that was given.
.check.match["train(m;`shuffle;1b); shuffle m; (input(m;30+til 7);target(m;40+til 7))";3 3]
.check.match["shuffle m; input(m;til 7); data m";(til 7;40+til 7)]
.check.match["r:(testinput(m;5#1;5#2f);testtarget(m;5#3)); (r;testdata m)";(2 2;((5#1;5#2f);5#3))]
.check.fails["target(m;til 6)";"target: inputs and targets must have as many rows, got 7 and 6"]
.check.fails["data(m;1;2)";"data: inputs and targets must have rows, got a scalar"]
.check.match["datasize m";7]

/ Data is read back in the form that it was given in.
d:dict`a`b!(1 2;3 4f)
.check.match["data(m;d;5 6); (class input m;data m)";(`dictionary;(`a`b!(1 2;3 4f);5 6))]
.check.match["data(m;(d;`b`a)); (class input m;data m)";(`vector;((3 4f;1 2);::))]
.check.match["data(m;(d;`a)); class input m";`tensor]
.check.match["data(m;vector enlist 1 2); class input m";`vector]
.check.match["data(m;()); (data m;batchinit m)";((::;::);-1)]
.check.match["t:tensor til 7; data(m;t); batch m; tensor t";til 7]

/ Tensors.
batches:{[t;size;read] r:(); while[batch(t;size); r,:enlist read t]; r,enlist read t}
grid:2 5#til 10
.check.match["batches[tensor til 7;3;tensor]";(0 1 2;3 4 5;1#6;til 7)]
.check.match["batches[tensor til 3;0W;tensor]";(til 3;til 3)]
.check.match["batches[tensor grid;3 1;tensor]";(3#'grid;-2#'grid;grid)]
.check.match["batches[vector(til 3;1 2 3f);2;vector]";((0 1;1 2f);(1#2;1#3f);(til 3;1 2 3f))]
.check.match["batches[dict`a`b!(til 3;1 2 3f);2;dict]";`a`b!/:((0 1;1 2f);(1#2;1#3f);(til 3;1 2 3f))]
.check.match["t:tensor til 7; batch(t;3;2); tensor t";1#6]
.check.match["batch(t;3;0); batch(t;3); tensor t";3 4 5]
.check.match["r:restore t; (r;tensor t)";(7;til 7)]
.check.match["t:tensor grid; batch(t;2 1;1); r:restore(t;1); (r;tensor t)";(5;grid)]
.check.fails["batch(t;1;2)";"batch: there is no batch 2 among 2"]
.check.fails["batch(t;1;-1)";"batch: there is no batch -1 among 2"]
.check.fails["batch(t;0)";"batch: size must be at least 1, got 0"]
.check.fails["batch(t;1 2)";"batch: the tensors must have a dimension 2, got 2 x 5"]
.check.fails["batch(vector(til 3;til 4);2)";"batch: the tensors must have as many rows, got 3 and 4"]
.check.fails["batch(tensor(1 0 2e;`sparse);2)";"batch: a sparse tensor cannot be batched"]
.check.fails["shuffle tensor(`zeros;100000000000 0)";"shuffle: *memory*"]

/ A slice has its own length, whatever it was cut from.
whole:tensor til 10
.check.match["batches[narrow(whole;0;2;5);2;tensor]";(2 3;4 5;1#6;2 3 4 5 6)]
.check.match["restore narrow(whole;0;0;7)";7]
.check.match["tensor whole";til 10]
.check.match["batch(whole;4); restore detach whole";4]
.check.match["batches[detach tensor til 3;2;tensor]";(0 1;1#2;til 3)]

/ Only ktorch's entry point shows the batch through other handles.
t:tensor til 5; other:addref t;
.check.match["batch(t;2); tensor other";$[manual;0 1;til 5]]
.check.match["shuffle t; tensor other";til 5]
.check.match["batches[vector(addref other;addref other);3;vector][1]";(3 4;3 4)]

/ Gradients reach the whole tensor.
t:tensor(1 2 3e;`grad)
.check.match["while[batch(t;2); backward Sum mul(t;t)]; grad t";2 4 6e]
.check.done[]
