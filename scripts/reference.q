/ Prints docs/reference.md from the library's own declarations. `make reference` saves it.
\l kiln.q

cell:{[text] ssr[(),text;"|";"\\|"]}
/ Two backticks keep a q symbol inside its code span.
code:{[text] $[0=count text;"";"`"in text;"`` ",text," ``";"`",text,"`"]}
row:{[cells] "| ",(" | "sv cell each cells)," |"}
table:{[heading;columns;rows]
  ("";"## ",heading;"";row columns;"|",raze count[columns]#enlist"---|"),row each rows}

functions:{(code string x`function;"<br>"sv code each" | "vs x`forms;x`summary)}
  each`function xasc .kiln.help`function

options:.kiln.help`option
describeOptions:{[topic;name]
  own:select from options where class=topic,owner=name;
  "<br>"sv{code[x`usage],": ",x[`summary],$[count x`choices;" (",(", "sv string x`choices),")";""]}each own}
kinds:{[topic]
  declared:.kiln.help topic;
  describe:{[topic;name;pytorch] (code string name;pytorch;describeOptions[topic;name])}[topic];
  describe'[first value flip declared;declared`pytorch]}
settings:{[name] enlist(code string name;describeOptions[`model;name])}

-1("# Reference";"";
  "Generated from the library's declarations by `make reference`. [Calling Kiln](calling.md)";
  "explains the notation.");
-1 table["Functions";("Name";"Forms";"What it does");functions];
-1 table["Modules";("Type";"In PyTorch";"Options, in order");kinds`module];
-1 table["Losses";("Type";"In PyTorch";"Options, in order");kinds`loss];
-1 table["Optimizers";("Type";"In PyTorch";"Options, in order");kinds`optimizer];
-1 table["Options of functions";("Function";"Options");raze settings each`train`test`fit`bind`compile`load`loadinto`join`folds`walk`tune`importance];
exit 0
