/ Prints docs/reference.md from the library's own declarations. `make reference` saves it.
\l kiln.q

cell:{[text] ssr[(),text;"|";"\\|"]}
/ Two backticks keep a q symbol inside its code span.
code:{[text] $[0=count text;"";"`"in text;"`` ",text," ``";"`",text,"`"]}
row:{[cells] "| ",(" | "sv cell each cells)," |"}
table:{[heading;columns;rows]
  ("";heading;"";row columns;"|",raze count[columns]#enlist"---|"),row each rows}

functions:{(code string x`function;"<br>"sv code each" | "vs x`forms;x`summary)}
  each`function xasc .kiln.help`function

options:.kiln.help`option
optionsOf:{[topic;name] select from options where class=topic,owner=name}
meaning:{[option] option[`summary],$[count option`choices;" (",(", "sv string option`choices),")";""]}
inOneCell:{[topic;name] "<br>"sv{code[x`usage],": ",meaning x}each optionsOf[topic;name]}

kinds:{[topic]
  declared:.kiln.help topic;
  describe:{[topic;name;summary] (code string name;summary;inOneCell[topic;name])}[topic];
  describe'[first value flip declared;declared`summary]}

/ `learn` takes the options of `fit`.
optionTable:{[name]
  heading:"### ",code[string name],$[name=`fit;" and `learn`";""];
  rows:{(code x`usage;x`datatype;meaning x)}each optionsOf[`model;name];
  table[heading;("Option and default";"Takes";"Meaning");rows]}

-1("# Reference";"";
  "Generated from the library's declarations by `make reference`. [Calling Kiln](calling.md)";
  "explains the notation.");
-1 table["## Functions";("Name";"Forms";"What it does");functions];
-1 table["## Modules";("Type";"What it does";"Options, in order");kinds`module];
-1 table["## Losses";("Type";"What it computes";"Options, in order");kinds`loss];
-1 table["## Optimizers";("Type";"What it is";"Options, in order");kinds`optimizer];
-1("";"## Options of functions");
-1 raze optionTable each asc exec distinct owner from options where class=`model;
exit 0
