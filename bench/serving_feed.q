/ Publishes quotes and waits for their scores. serving.py calls these functions on standard input.
/ Usage: serving_feed.q PORT SYMBOLS
system"l ",1_string` sv first[` vs hsym .z.f],`serving_ticks.q
h:hopen`$":127.0.0.1:",.z.x 0
h(`.u.sub;`signal;`);
quote:quotesOf[200000;"J"$.z.x 1]
messages:1 100!({(`.u.upd;`quote;value x)}each quote;{(`.u.upd;`quote;value flip x)}each 100 cut quote)

/ Successive calls go on through the quotes, so that every symbol keeps ticking.
position:0
take:{[batch;n] position+:n;messages[batch](position+til n)mod count messages batch}
check:{[batch;reply] if[batch<>sum not null reply[2]`score;'"a tick was not scored"]}

/ Sends 100 messages before it reads their scores, so that no process waits for each round trip.
burst:{[some] neg[h]each some;neg[h][];last{h[]}each some}
fill:{[] burst each 100 cut messages 100;-1"filled";}
rate:{[batch;n]
  bursts:100 cut take[batch;n];
  start:.z.p;
  replies:burst each bursts;
  seconds:1e-9*"j"$.z.p-start;
  check[batch]each replies;
  -1 string n*batch%seconds;}

roundTrip:{[batch;message]
  start:.z.p;
  neg[h]message;
  reply:h[];
  taken:.z.p-start;
  check[batch;reply];
  "j"$taken}
latencies:{[batch;n] -1" "sv string roundTrip[batch]each take[batch;n];}
