/ Saves plans that are half way through a table in the folder given, with what they go on to score.
\l kiln.q
\l helpers/tables/streams.q
file:{[name] hsym`$.z.x[0],"/",name}
m:fitted[`lstm;trade;()!()]
{[arithmetic]
  plan:.kiln.compile[m;one[`arithmetic;arithmetic]];
  .kiln.score[plan;300#trade];
  .kiln.save[file string[arithmetic],".plan";plan];
  file[string[arithmetic],".scores"]set .kiln.score[plan;300_trade]}each`float`bfloat16`int8;
file["rows"]set 300_trade;
exit 0
