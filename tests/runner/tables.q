/ Tables, keyed tables, joins and queries.
\l helpers/check.q
is:.check.match;near:.check.close;true:.check.true;fails:.check.fails

trades:([]time:09:00 09:01 09:07 09:08;sym:`b`a`b`a;price:10 20 12 18f;size:1 2 3 4)
prices:([sym:`a`b]last1:1 2)

/ Tables as lists and as dictionaries
is["(count trades;cols trades;trades`size;trades[2;`price];trades.sym 1)";(4;`time`sym`price`size;1 2 3 4;12f;`a)]
is["trades 1";`time`sym`price`size!(09:01;`a;20f;2)]
is["`sym`size#-2#trades";([]sym:`b`a;size:3 4)]
is["cols`time`price _ trades";`sym`size]
is["(([]a:1 2),([]a:enlist 3)),enlist[`a]!enlist 4";([]a:1 2 3 4)]
is["([]a:1 2),'([]b:3 4)";([]a:1 2;b:3 4)]
is["t:([]a:1 2);t[`b]:`x;t[1;`a]:9;t[0]:`a`b!(5;`y);t[`a;0]+:1;t";([]a:6 9;b:`y`x)]
is["(distinct([]a:1 1 2;b:3 3 3);([]a:1 2;b:3 4)?`a`b!2 4)";(([]a:1 2;b:3 3);1)]
is["exec t from meta trades";"usfj"]
is["(cols`size xcols trades;cols`t`s xcol trades;cols(enlist[`price]!enlist`p)xcol trades)";(`size`time`sym`price;`t`s`price`size;`time`sym`p`size)]
is["((`sym xasc trades)`size;(`sym`size xdesc trades)`size;(asc([]a:2 1 1;b:0 9 8))`b)";(2 4 1 3;3 1 4 2;8 9 0)]
is["attr(`price xasc trades)`price";`s]
is["`sym xgroup`sym`size#trades";([sym:`b`a]size:(1 3;2 4))]
is["ungroup([k:`a`b]v:(1 2;enlist 3))";([]k:`a`a`b;v:1 2 3)]
fails["([]a:1 2),([]b:1 2)";"mismatch"]
fails["flip`a`b!(1 2;1 2 3)";"length"]

/ Keyed tables
is["(keys prices;prices[`b;`last1];prices[([]sym:`b`z)])";(enlist`sym;2;([]last1:2 0N))]
is["(0!prices;1!0!prices;`sym xkey([]last1:1 2;sym:`a`b))";(([]sym:`a`b;last1:1 2);prices;prices)]
is["([a:1 1;b:1 2]v:5 6)[1 2]";enlist[`v]!enlist 6]
is["k:prices;k[`c]:enlist[`last1]!enlist 3;k[`a;`last1]:9;k";([sym:`a`b`c]last1:9 2 3)]

/ Insert and upsert
is["t:([]a:`long$();b:`symbol$());`t insert(1;`x)";enlist 0]
is["`t insert(2 3;`y`z)";1 2]
is["`t upsert`b`a!(`w;4);t,:(5;`v);t";([]a:1 2 3 4 5;b:`x`y`z`w`v)]
fails["`t insert(6;7)";"type"]
is["count each flip t";`a`b!5 5]
is["t:([]a:();b:());`t insert(1;\"text\");`t insert(2;\"more\");t";([]a:1 2;b:("text";"more"))]
is["prices upsert([sym:`b`c]last1:7 8)";([sym:`a`b`c]last1:1 7 8)]
is["k:([s:`a`b]v:1 2;w:3 4);`k upsert([]s:enlist`a;w:enlist 0);k";([s:`a`b]v:1 2;w:0 4)]
fails["`k insert(`a;0;0)";"insert"]

/ Select
is["select from trades";trades]
is["select size,cost:price*size from trades where sym=`b,size>1";([]size:enlist 3;cost:enlist 36f)]
is["select i,2*size,size+1,neg price from trades where i=1";([]x:enlist 1;x1:enlist 4;size:enlist 3;price:enlist -20f)]
is["select sum size,n:count i from trades";([]size:enlist 10;n:enlist 4)]
is["select sum size,size wavg price by sym from trades";([sym:`a`b]size:6 4;price:(112%6;11.5))]
is["select size by sym from trades";([sym:`a`b]size:(2 4;1 3))]
is["select n:count i by 5 xbar time,big:size>3 from trades";([time:09:00 09:05 09:05;big:001b]n:2 1 1)]
is["exec size from select by sym from trades";4 3]
is["select sum size by sym from trades where size>9";([sym:`symbol$()]size:`long$())]
is["select distinct sym from trades";([]sym:`b`a)]
is["(select[2;>price]from trades)`price";20 18f]
is["((select[-1]from trades)`size;(select[1 2]from trades)`size)";(enlist 4;2 3)]
is["select from prices where last1>1";([sym:enlist`b]last1:enlist 2)]
is["exec size from trades where price=(max;price)fby sym";2 3]
is["exec time.hh from trades where i=0";enlist 9i]
is["{[least]size:0;exec size from`trades where size>least}2";3 4]
fails["select absent from trades";"absent"]
fails["select from trades where size";"type"]

/ Exec
is["(exec sym from trades;exec max price from trades)";(`b`a`b`a;20f)]
is["exec low:min size,high:max size from trades";`low`high!1 4]
is["exec sum size by sym from trades";`a`b!6 4]

/ Update and delete
is["(update size*2,flag:1b from trades)`size`flag";(2 4 6 8;1111b)]
is["(update size:0,note:`big from trades where size>2)`size`note";(1 2 0 0;```big`big)]
is["(update total:sums size,mean:avg price by sym from trades)`total`mean";(1 2 4 6;11 19 11 19f)]
is["update last1:neg last1 from prices";([sym:`a`b]last1:-1 -2)]
is["t:trades;(update size:0 from`t),exec sum size from t where i>9";(`t;0)]
is["(t`size;trades`size)";(0 0 0 0;1 2 3 4)]
is["((delete from trades where sym=`a)`size;cols delete time,sym from trades;count delete from trades)";(1 3;`price`size;0)]
fails["update size:0.5 from trades where i=0";"type"]

/ Functional forms
is["?[trades;enlist(=;`sym;enlist`a);0b;enlist[`s]!enlist(*;2;`size)]";([]s:4 8)]
is["?[trades;();enlist[`sym]!enlist`sym;enlist[`n]!enlist(count;`i)]";([sym:`a`b]n:2 2)]
is["(?[trades;();();`size];?[trades;();`sym;(sum;`size)])";(1 2 3 4;`a`b!6 4)]
is["![trades;enlist(>;`size;3);0b;enlist[`size]!enlist 0]`size";1 2 3 0]
is["(cols![trades;();0b;`time`sym];count![trades;enlist(>;`size;1);0b;`symbol$()])";(`price`size;1)]

/ Joins
is["([]sym:`b`z`a)lj prices";([]sym:`b`z`a;last1:2 0N 1)]
is["([]sym:`b`z;last1:8 9)lj prices";([]sym:`b`z;last1:2 9)]
quotes:([]time:08:59 09:00 09:05 09:08;sym:`b`b`a`b;bid:1 2 3 4)
is["aj[`sym`time;trades;quotes]";trades,'([]bid:2 0N 2 3)]
is["([]s:`a`a;t:1 5)bin([]s:`a`a`b;t:0 6 6)";0N 1 0N]
is["aj[`time;trades;`time`bid#quotes]`bid";2 2 3 4]

/ A cast, an attribute or a fill keeps the column's name
.check.match["update\"f\"$a,`g#s,0^n from([]a:1 2;s:`x`y;n:0N 1)";([]a:1 2f;s:`x`y;n:0 1)]
/ Keys without values each get an empty list.
is["(`a`b!();(1#`a)!();1 2!())";(`a`b!(();());(1#`a)!enlist();1 2!(();()))]
is["flip`a`b!()";([]a:();b:())]
.check.fails["`a`b!0#0";"length"]

/ A column that is a list or a conditional is named after its last item.
v:1 2 3
is["cols([]k:`a`b;(1_v;2_v))";`k`v]
is["cols select(price;size),$[1b;price;sym],(price;1)from 2#trades";`size`sym`x]

.check.done[]
