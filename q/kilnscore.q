/ Scores saved plans without libtorch. Loading this file defines these functions of .kiln:
/ load, save, score, peek, prepare, swap, forget, explain, health and columns.

{[]
  / kiln.q has defined them all, if it is loaded, and only its own know the plans that it compiles.
  if[`compile in key`.kiln;:()];
  functions:(`kilnscore 2:(`api;1))[];
  (` sv'`.kiln,'key functions)set'value functions;}[];
