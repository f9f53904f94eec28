/ Subscribing to the tickerplant, replaying the log that KX's library encoded, and reading history.
\l runner/client/start.q

schema:([]time:`timespan$();sym:`symbol$();price:`float$())
feed:hopen port
feed(`.u.define;`quote`trade!(([]bid:`float$();ask:`float$());schema));
feed(`.u.upd;`trade;(0D01 0D02;`a`b;1 2f));
feed(`.u.upd;`trade;(0D03;`a;3f));
feed(`.u.upd;`quote;1 2f);
fails["feed(`.u.upd;`absent;1 2f)";"absent"]
fails["feed(`.u.upd;`quote;1 2)";"type"]
fails["feed(`.u.upd;`quote;1 2 3f)";"length"]

/ The start of kdb+tick's real-time database.
h:hopen port
upd:insert
answer:h"(.u.sub[`;`];`.u `i`L)"
(.[;();:;].)each answer 0;
log0:`$":",folder,"/sym2024.01.31"
is["answer 1";(3;log0)]
is["(trade;attr trade`sym)";(schema;`g)]
is["-11!answer 1";3]
is["trade";([]time:0D01 0D02 0D03;sym:`a`b`a;price:1 2 3f)]
is["quote";([]bid:1#1f;ask:1#2f)]
is["(get log0)1";(`upd;`trade;(0D03;`a;3f))]
is["h\"(.u.sub[`trade;`];.u`i`L;.u.d;.u.t)\"";((`trade;schema);(3;log0);2024.01.31;`quote`trade)]

/ Live updates come as tables, with the time of arrival if the feed gave none.
upd:{[t;x] latest::(t;x)}
is["feed(`.u.upd;`trade;(0D04;`b;4f));h\"\";latest";(`trade;([]time:1#0D04;sym:1#`b;price:1#4f))]
is["feed(`.u.upd;`trade;(`a`b;5 6f));h\"\";type each flip latest 1";`time`sym`price!16 11 9h]
is["h(`.u.sub;`trade;`b)";(`trade;schema)]
is["feed(`.u.upd;`trade;(`a`b`c;7 8 9f));h\"\";exec price from latest 1";1#8f]
is["feed(`subscribers;`trade)";1]

/ The log, cut at every byte of its last record.
before:hcount log0
feed(`.u.upd;`trade;(0D05 0D06;`abc`de;1 2f));
bytes:read1 log0
is["before _bytes";8_-8!(`upd;`trade;(0D05 0D06;`abc`de;1 2f))]
short:`$":",folder,"/short"
upd:{[t;x] calls+:1}
replays:{[size]
  short 1:size#bytes;
  calls::0;
  results:(-11!(-2;short);@[-11!;short;::];@[-11!;(-1;short);::];@[-11!;(7;short);::];-11!(6;short));
  results,calls}
is["distinct replays each(before+1)_til count bytes";enlist(6,before;"badtail";"badtail";"badtail";6;24)]
is["replays before";6 6 6 6 6 24]
is["replays count bytes";7 7 7 7 6 27]

.u.end:{ended::x}
is["feed\".u.endofday[]\";h\"\";ended";2024.01.31]
is["h\".u`i`L`d\"";(0;`$":",folder,"/sym2024.02.01";2024.02.01)]

history:([]date:2024.01.01+0 0 1 1 1;x:til 5;note:string`a`b`c`d`e)
h(`store;history);
is["(h`rows;h`days)";(5;2024.01.01 2024.01.02)]
is["{h(`chunk;x;2)}each 0 2 4";0 2 4 _history]
is["count h(`chunk;9;2)";0]
is["h(`day;2024.01.02)";2_history]
is["h\"day[2024.01.01]\"";2#history]
.check.done[]
