/ Ticks go singly as atoms and in batches as columns, with another table's rows between them.
send:{[rows]
  neg[h](`.u.upd;`trade;$[1=count rows;value first rows;value flip rows]);
  neg[h](`.u.upd;`quote;(0D09:30;`A;1f))}
feed:{[longest;rows] send each(where 3>til[count rows]mod longest+2)_rows;h".u.i";}
