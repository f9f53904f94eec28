/ Prints what each checkpoint in the folder given holds and predicts.
\l helpers/releases/facts.q
\l helpers/releases/checkpoint_rows.q

folder:.z.x 0
copy:(scratch:first system"mktemp -d"),"/copy"
result:{[subject;x] fact[subject;enlist["type:",string type x],shapeOf["";x],valuesIn x]}
figures:{[subject;history] result[subject;(`epoch`loss`valloss`lr`rows inter cols history)#history]}

describe:{[name]
  path:folder,"/",name,".safetensors";
  m:.kiln.load hsym`$path;
  encoding:.kiln.encoding m;
  figures[name," history";.kiln.history m];
  fact[name," encoding";valuesIn`column`role`encoding`size`mean`deviation`categories#encoding];
  result[name," predict";.kiln.predict[m;later]];
  result[name," score";.kiln.score[.kiln.compile[m;::];later]];
  if[`index in exec encoding from encoding where role=`y;
    result[name," probabilities";.kiln.probabilities[m;later]];
    result[name," score probabilities";.kiln.score[.kiln.compile[m;`probabilities,1b];later]]];
  / Saving it again must not change what it means.
  .kiln.save[hsym`$copy;m];
  result[name," saved again";.kiln.predict[.kiln.load hsym`$copy;later]];
  if[name like"resume*";resume[name;path;()!()]];
  if[name~"own_loss";resume[name;path;`loss`epochs!(absoluteError;4)]];}

resume:{[name;path;options]
  system"cp '",path,"' '",copy,"'";
  m:.kiln.load hsym`$path;
  figures[name," resumed history";.kiln.fit[m;training;(`checkpoint`resume`quiet!(hsym`$copy;1b;1b)),options]];
  result[name," resumed predict";.kiln.predict[m;later]];}

files:string key hsym`$folder
describe each first each"."vs'files where files like"*.safetensors";
system"rm -r '",scratch,"'";
exit 0
