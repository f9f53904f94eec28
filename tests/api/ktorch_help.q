/ help and options, which come from the declarations.
\l helpers/library.q

.check.true["all`backward`device`dtype`ktype`loss`module`optimizer`tensor in key help[]"]
.check.match["help[`ktype]\"efbxcjih\"";`float`double`bool`byte`char`long`int`short]
.check.match["help[`dtype]`half`cdouble`long";"efj"]
.check.match["exec mode from help[`backward]where create";`create`createfree]
.check.match["seed 5; help[`device]`cpu";5]

.check.match["`options _ help`linear";`module`pytorch`forward`result`n`args!(`linear;"torch.nn.Linear";1b;`tensor;1;`tensor)]
.check.match["help[`triplet]`n`args";(3;`tensor`tensor`tensor)]
.check.match["{help[x]`result}each`attention`fork`gru`lstm`recur`modulelist";`tuple`tuple`tuple`nested`vector`none]
.check.match["help[`moduledict]`forward";0b]
.check.match["help[module enlist(`linear;4;2)]`options";`in`out`bias!(4;2;1b)]
.check.match["help`sgd";`lr`momentum`dampening`decay`nesterov!(.01;0f;0f;0f;0b)]
.check.match["help[`add]`forms";"(x;y;alpha=1;out?)"]
.check.match["{help[x]`function}each`mean`narrow";`mean`narrow]
.check.true["all 0<count each exec summary from help`option"]
.check.true["all 0<count each exec summary from help`function"]

plain:`device`dtype`layout`gradient`pin`memory!`cpu`float`strided`nograd`unpinned`contiguous
.check.match["options[]";plain]
.check.match["options tensor(1 2f;`grad)";plain,`dtype`gradient!`double`grad]
.check.match["exec dtype from options vector(1 2;3 4e)";`long`float]
.check.match["options`ce";`weight`ignore`smoothing`reduce!(::;-100;0f;`mean)]
.check.match["exec lr from options opt(`adam;();.5)";enlist .5]

.check.fails["help`conv2D";"help: unknown topic, type or function `conv2D; did you mean `conv2d?"]
.check.fails["options model(module`relu;loss`ce;opt`sgd)";"options: *, got a model"]
.check.done[]
