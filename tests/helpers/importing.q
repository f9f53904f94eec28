/ Runs NAME.network on NAME.inputs, and leaves NAME.results or NAME.error.
run:{[name]
  network:.kiln.load hsym`$name,".network";
  results:.kiln.eforward(network;.kiln.load hsym`$name,".inputs");
  .kiln.save[hsym`$name,".results";results]}
attempt:{[name] @[run;name;{[name;error](hsym`$name,".error")0:enlist error}name]}
