/ Properties of fit that hold whatever its options, tried on seeded combinations of them.
/ Each property takes a case (see helpers/properties/cases.q), and signals an error if it does not hold.
/ KILN_SEED picks another seed, and KILN_CASES another number of cases for each property.
\l helpers/check.q
\l kiln.q
\l helpers/properties/cases.q
\l helpers/properties/fitting.q
\c 25 2000

properties:()!()

/ Weights

properties[`weightOfOne]:{[case]
  ones:withOption[withRows[case;{update w:1 from x}];`weight;`w];
  expectSame[outcome ones;outcome withoutOptions[case;`weight]]}

properties[`scaleOfWeights]:{[case]
  case:withOption[case;`weight;`w];
  expectSame[outcome withRows[case;{[factor;t] update w*factor from t}pick 1e-9 7 1e9];outcome case]}

/ Rows of weight 0, with features far from the others', new categories and new classes, are as good as absent.
/ A window, `change` and `fill` would see them, and they would move a split or a gap that counts rows.
properties[`rowsOfWeightZero]:{[case]
  case:withOption[withoutLookingBack case;`weight;`w];
  if[(`fraction=case`split)&0=count case`chunks;case:withoutOptions[case;`validate`gap`monitor]];
  if[-7h=type case[`options;`gap];case:withoutOptions[case;`gap]];
  t:case`table;
  copied:-12?count t;
  strays:update w:0f,px:1e6,size:99,side:`stray,stamp:2030.01.01D,book:book+50,ret:-1e6,vol:1e6,curve:curve+1e6,
    label:`stray,parity:7 from t copied;
  got:outcome@[case;`table;:;(t,strays)iasc til[count t],copied];
  expected:outcome case;
  expectSame[`skipped _ got;`skipped _ expected];
  / A row that the gap leaves out is not counted.
  if[not hasOption[case;`gap];
    expectSame[named[`skipped;got`skipped];named[`skipped;expected[`skipped]+sum strays[`trains]+strays`validates]]]}

/ Where later rows do look back at a row of weight 0, its target still counts for nothing.
properties[`targetsOfWeightZero]:{[case]
  case:withOption[@[case;`table;{update w:0f from x where .1>count[x]?1f}];`weight;`w];
  spoil:{update ret:1e6,vol:-1e6,curve:curve+1e6,label:`stray,parity:7,up:not up from x where w=0};
  expectSame[outcome@[case;`table;spoil];outcome case]}

properties[`allWeightsZero]:{[case]
  case:withOption[@[case;`table;{update w:0f from x}];`weight;`w];
  message:@[{fitted x;"none"};case;::];
  if[not message like"*weigh*";'"expected an error about the weights, got ",message]}

/ The form of the table

properties[`orderOfColumns]:{[case]
  expectIdentical[outcome withRows[case;{shuffled[cols x]xcols x}];outcome case]}

properties[`orderOfBy]:{[case]
  groups:neg[2+rand 2]?`sym`venue`day;
  case:withRows[case;`id xasc];
  case:@[case;`table;{update chunk:asc chunk from x}];
  expectIdentical[outcome withOption[case;`by;1 rotate groups];outcome withOption[case;`by;groups]]}

properties[`keysEnumerationsAndNumericTypes]:{[case]
  plain:case,`keyed`enumerated`types!(0b;0b;enlist"j");
  expectSame[outcome case,`keyed`enumerated!(chance .7;chance .7);outcome plain]}

/ Features

properties[`shiftAndScale]:{[case]
  case:withFeature[case;`px;pick(`standard;`change;`standard`change;`robust;`withingroup)];
  move:{[shift;scale;t] update px:scale*px+shift from t}[pick 0 -3 1e4;pick 1e-20 1e-3 1 1e3 1e20];
  expectSame[`mean`deviation _ outcome withRows[case;move];`mean`deviation _ outcome case]}

/ Columns that teach nothing: the values that training sees, the values that come later, and the encodings.
constants:flip`seen`others`encodings!flip(
  (enlist 100f;0 101 -1e9;`standard`change`raw`robust`quantile`withingroup);
  (100 100.00000000000001;1 101 1e9;`log`logreturn`robust`quantile);
  (enlist 0f;1 1e-9 1e9;`standard`change`raw);
  (.3,.1+.2;0 .31 1e9;`standard`change`raw);
  (enlist 100;0 101 1000000;`standard`change`raw`onehot`index);
  (enlist`x;`y`z`;`onehot`index);
  (enlist 2024.01.02D09:30;2024.01.03D16:00 2031.06.07D01:00;`standard`change`timeofday`dayofweek))
withConstant:{[items;t] update constant:count[t]?items from t}

properties[`laterValuesOfAConstant]:{[case]
  constant:pick constants;
  case:withFeature[withRows[case;withConstant constant`seen];`constant;pick constant`encodings];
  moved:@[case;`later;withConstant constant`others];
  m:fitted case;
  expectSame[named[`predictions;predictions[m;moved]];named[`predictions;predictions[m;case]]];
  expectWithin[1e-4;named[`scores;planScores[m;moved]];named[`scores;planScores[m;case]]];
  / Nor do they change the validation figures.
  t:case`table;
  held:where heldOut[case]&`overlapping<>case`split;
  moved[`table]:@[t;`constant;@[;held;:;count[held]?constant`others]];
  expectSame[outcome moved;outcomeOf[fitted case;case]]}

/ Chunks and batches

/ With a rate of 0 and no layer that depends on the batch, the losses and metrics must agree too.
/ Rows never look back across chunks, so a case that looks back has a chunk for each group.
properties[`chunksAsAWholeTable]:{[case]
  case:withoutOptions[case,`rate`layers!(0f;case[`layers]inter enlist`lstm);`patience`unseen];
  t:case`table;
  if[`fraction=case`split;
    case:withoutOptions[case;`validate];
    t:update validates:id>=rowCount-35,trains:id<rowCount-35 from t];
  if[looksBack case;
    groups:groupRows[case;t];
    t:update chunk:(where count each groups)iasc raze groups from t];
  case[`table]:t;
  chunked:outcome@[case;`chunks;:;til 1+max t`chunk];
  expectSame[`lr`random _ chunked;`lr`random _ outcome@[case;`chunks;:;0#0]]}

/ Each of several class targets is averaged over its own rows in the batch, so `ignore` ties the steps to the batches.
withLossByRow:{[case] $[`label`parity~case[`options;`y];@[case;`loss;:;`ce];case]}

/ Batch normalisation, dropout and `unseen` depend on the batch itself, and are left out.
properties[`accumulatedAsOneBatch]:{[case]
  case:withoutOptions[withLossByRow@[case;`layers;inter[;enlist`lstm]];`unseen];
  small:withOption[withOption[case;`batchsize;6];`accumulate;3];
  expectSame[outcome small;outcome withOption[withoutOptions[case;`accumulate];`batchsize;18]]}

/ Saving and resuming

scratch:first system"mktemp -d"
file:`$":",scratch,"/model.safetensors"

/ The first fit ends after some epoch, at the callback's wish or by its error, which is as a kill would leave the file.
/ A new model then resumes from the checkpoint, or the model itself goes on, or a copy of it that was saved and loaded.
properties[`resumedAsUnbroken]:{[case]
  expected:outcome case;
  route:pick`checkpoint`model`copy;
  if[count key file;hdel file];
  if[route=`checkpoint;case:withOption[case;`checkpoint;file]];
  halt:{[epoch;kills;row] if[epoch=row`epoch;$[kills;'"killed";:`stop]]}[1+rand case[`options;`epochs];chance .5];
  m:newModel case;
  @[fitModel m;withOption[case;`callback;halt];{if[not x like"*killed*";'x]}];
  if[route=`copy;.kiln.save[file;m];m:.kiln.load file];
  if[route=`checkpoint;m:newModel case];
  / Once there is an epoch to go on from, the generator's state and the settings come with it.
  if[(route<>`checkpoint)|count key file;
    .kiln.seed 2;
    if[chance .5;case:withoutOptions[case;`epochs`batchsize`shuffle`schedule`warmup`patience`monitor`metrics`gap`by`window]]];
  expectIdentical[outcomeOf[fitModel[m;withOption[case;`resume;1b]];case];expected]}

properties[`loadedAndCompiledAsFitted]:{[case]
  .kiln.save[file;m:fitted case];
  loaded:.kiln.load file;
  expectIdentical[`random _ outcomeOf[loaded;case];`random _ outcomeOf[m;case]];
  expectWithin[1e-3;named[`scores;planScores[loaded;case]];named[`scores;predictions[m;case]]]}

/ learn is left to choose some of the encodings, and the loss unless that is a function.
properties[`learntAsOrdinaryModel]:{[case]
  case:withOption[withOption[case;`epochs;1];`batchsize;64];
  case:.[case;`options`encode;{someOf[key x]#x}];
  if[`label`parity~case[`options;`y];case[`options;`encode;`parity]:enlist`index];
  lastFitted::case;
  .kiln.save[file;m:.kiln.learn[dataOf case;optionsOf case]];
  expectIdentical[named[`predictions;predictions[.kiln.load file;case]];named[`predictions;predictions[m;case]]];
  expectWithin[1e-3;named[`scores;planScores[.kiln.clonemodel m;case]];named[`scores;predictions[m;case]]];
  if[`aten in .kiln.explain[.kiln.compile[m;::]]`engine;'"the plan has a step in ATen"]}

/ The gap

/ The rows that may be trained on: those outside the validation rows' span of time and the gap before it.
/ With no column of time, the validation rows are taken to come last.
outsideGap:{[case]
  t:case`table;
  held:heldOut case;
  given:$[`fraction=case`split;not held;t`trains];
  start:$[hasOption[case;`time];min t[`tick]where held;0W];
  before:given&t[`tick]<start;
  gap:case[`options;`gap];
  inGap:$[-7h=type gap;
    til[count t]in raze{[before;gap;rows] neg[gap]sublist rows where before rows}[before;gap]each groupRows[case;t];
    gap>=tickLength[case`clock]*start-t`tick];
  t[`id]where(before&not inGap)|given&hasOption[case;`time]&t[`tick]>max t[`tick]where held}

/ The rows for which the network has an input.
withInputs:{[m;case]
  parts:$[count case`chunks;chunkOf[case]each case`chunks;enlist dataOf case];
  raze{[m;t] (0!t)[`id].kiln.encode[m;t]`rows}[m]each parts where 0<count each parts}

/ The target is the row's number, so the loss can note each row that it is trained on.
noteRows:{[output;target]
  if[.kiln.gradflag output;trained,:"j"$raze .kiln.tensor target];
  squaredError[output;target]}

properties[`noRowInTheGap]:{[case]
  while[`none=case`split;case:drawCase[]];
  case:withoutOptions[drawGap case,`outputs`rate!(1;0f);`metrics`monitor];
  case[`options]:case[`options],`y`loss`epochs`members!(`id;noteRows;1;1);
  case[`options;`encode;`id]:enlist`raw;
  / Batch normalisation may skip a chunk of one row.
  case[`layers]:case[`layers]except`batchnorm;
  trained::0#0;
  m:fitted case;
  allowed:outsideGap[case]inter withInputs[m;case];
  if[count leaked:trained except allowed;'"trained on the rows ",.Q.s1 asc leaked];
  if[count lost:allowed except trained;'"did not train on the rows ",.Q.s1 asc lost];
  expectSame[`rows`batches!(first .kiln.history[m]`rows;count trained);`rows`batches!2#count allowed]}

/ Trying them

setting:{[name;default] $[count text:getenv name;"J"$text;default]}
seed:setting[`KILN_SEED;1]

/ Each case has a seed of its own, so that it is the same whatever happened before it.
try:{[name;number]
  system"S ",string 1+(number+1009*(sum"j"$string name)+10007*seed)mod 2147483646;
  lastFitted::case:drawCase[];
  complaint:@[{properties[x]y;""}name;case;::];
  title:string[name],", KILN_SEED=",string[seed],", case ",string number;
  .check.record[title;0=count complaint;{[complaint;ignored] complaint,"\n  last fitted: ",describe lastFitted}complaint]}

{[name] try[name]each til setting[`KILN_CASES;30]}each key properties;
system"rm -r '",scratch,"'";
.check.done[]
