/ Fits a case of cases.q, and compares what two fits gave.

.kiln.dtype`double;
.kiln.setting(`threads;1);

/ The floats go through an LSTM or are flattened. Columns encoded as `index` join them from an embedding.
newModel:{[case]
  has:{[case;layer] layer in case`layers}case;
  reader:$[has[`lstm]&hasOption[case;`window];((`lstm;0N;3;`batchfirst,1b);`laststep);enlist`flatten];
  floats:.kiln.seq`sequential,reader,enlist(`linear;0N;5;0b);
  codes:.kiln.seq(`sequential;(`embed;0N;2);`flatten);
  body:$[`index in raze value case[`options;`encode];(`seqjoin;floats;codes;enlist(`cat;1));floats];
  head:((`batchnorm1d;0N);`tanh;(`drop;.2);(`linear;0N;case`outputs))where(has`batchnorm;1b;has`drop;1b);
  .kiln.seed 1;
  net:.kiln.module(`sequential;body;.kiln.seq`sequential,head);
  .kiln.model(net;.kiln.loss case`loss;.kiln.opt(case`optimizer;net;case`rate))}

/ Rows in the form that the case asks for. The domain is in an order that is not the symbols' own.
domain:`up`sell`lone`flat`down`cross`c`buy`b`a
dressed:{[case;turn;t]
  t:update size:(case[`types]turn mod count case`types)$size from t;
  if[case`enumerated;t:update sym:`domain?sym,side:`domain?side,label:`domain?label from t];
  if[case`reversed;t:reverse[cols t]xcols t];
  $[case`keyed;`id`sym xkey t;t]}

chunkOf:{[case;k] dressed[case;k]select from case[`table]where trains,chunk=k}
dataOf:{[case] $[count case`chunks;(chunkOf case;case`chunks);dressed[case;0]select from case[`table]where trains]}
optionsOf:{[case]
  held:select from case[`table]where validates;
  $[count held;withOption[case;`validate;dressed[case;1;held]];case]`options}

/ A failure is reported with the case that was last fitted.
describe:{[case] .Q.s1[case`options],"\n  ",.Q.s1`table`later`options _ case}
fitModel:{[m;case] lastFitted::case; .kiln.fit[m;dataOf case;optionsOf case]; m}
fitted:{[case] fitModel[newModel case;case]}

/ Every number in a table or a nested list.
numbersIn:{$[98h=type x;.z.s value flip x;0h=type x;raze .z.s each x;"f"$x]}

hasClasses:{[case] any`label`up in case[`options;`y]}
predictions:{[m;case] numbersIn$[hasClasses case;.kiln.probabilities;.kiln.predict][m;dressed[case;0;case`later]]}
planScores:{[m;case]
  numbersIn .kiln.score[.kiln.compile[m;enlist[`probabilities]!enlist hasClasses case];dressed[case;0;case`later]]}

/ All that a fit leaves, by name: the history's columns, the encoding, the predictions and the next random numbers.
outcomeOf:{[m;case]
  encoding:.kiln.encoding m;
  outcome:`seconds _ flip .kiln.history m;
  outcome,:`mean`deviation`categories!(numbersIn encoding`mean;numbersIn encoding`deviation;encoding`categories);
  outcome,`predictions`random!(predictions[m;case];.kiln.tensor .kiln.tensor(`rand;2))}
outcome:{[case] outcomeOf[fitted case;case]}

/ Floats may differ by the tolerance, and nothing else may differ at all.
agrees:{[tolerance;x;y]
  $[not(9h=type x)&(9h=type y)&count[x]=count y;x~y;all(null[x]=null y)&(x=y)|abs[x-y]<=tolerance*1+abs y]}

/ Signals the names under which two outcomes differ, with the first of those values.
expectWithin:{[tolerance;got;expected]
  names:distinct key[expected],key got;
  wrong:names where not agrees[tolerance]'[got names;expected names];
  if[count wrong;
    '(" "sv string wrong)," differ: got ",(120 sublist .Q.s1 got wrong 0),", expected ",120 sublist .Q.s1 expected wrong 0];}
expectSame:expectWithin 1e-7
expectIdentical:{[got;expected] expectWithin[0;got;expected]; if[not got~expected;'"the last digits differ"];}
named:{[name;item] enlist[name]!enlist item}
