/ Opening, calling and closing a connection.
\l runner/client/start.q

text:string port
greets:{h:hopen x;r:(type h;h(`echo;7));hclose h;r}
is[;(-6h;7)]each"greets ",/:(
  "port";"\"i\"$port";"address";"`$\":\",text";"`$\":localhost:\",text";"\":127.0.0.1:\",text";
  "(address;5000)";"(\"::\",text;5000i)";"(address;0)";"(address;0N)";"port,5000");
is["(`$\"::\",text,\":ann:a:b\")`credentials";"ann:a:b"]
is["address`credentials";string .z.u]
is["`::[(address;5000);(`echo;1 2)]";1 2]
fails["`::[(address;20);(`delay;300;1)]";"timeout"]
is[".z.H";`int$()]
fails[;"domain"]each("hopen 70000";"hopen -1";"hopen`::";"hopen`::12x";"hopen`plain";"hclose 1");
fails[;"type"]each("hopen 1.5";"hopen(address;`a)";"hopen(address;1;2)";"hclose`a");
fails[;"nyi"]each("hopen`:unix://5000";"hopen`:tcps://localhost:5000");
is["hopen 0";0i]

h:hopen port
samples:(1b;0x01;2h;3i;4;5e;6f;"c";`s;first 1?0Ng;2024.01.02D03;2024.01m;2024.01.02;1D;09:30;09:30:01;09:30:01.002)
samples,:(3#/:samples),((::);();"";`a`b!(1;"bc");([]a:1 2;b:("x";"yz"));([k:`a`b]v:1 2f);(1;(`a;(2f;()))))
is["{h(`echo;x)}each samples";samples]
domain:`a`b
is["h(`echo;`domain$`b`a)";`b`a]
is["h(\"echo\";1)";1]
is["h\"\"";::]
fails["h(`fail;\"no such thing\")";"no such thing"]
fails["h(`fail;\"badmsg\")";"badmsg"]
fails["h`absent";"absent"]
is["h(`delay;50;`late)";`late]

/ As in kdb+, an asynchronous message waits in the queue until something flushes it.
is["neg[h](`echo;til 10)";::]
is[".z.W";enlist[h]!enlist count -8!(`echo;til 10)]
is["neg[h][];.z.W h";0]
is["neg[h](`echo;1);h\"\";.z.W h";0]
is[".z.H";enlist h]

/ What cannot be sent leaves nothing in the queue.
fails["neg[h](`echo;1;til)";"nyi"]
fails["neg[h](`echo;1100#enlist 1000000#0x00)";"limit"]
is[".z.W h";0]
is["h(`echo;1)";1]

big:til 5000000
true["big~h(`echo;big)"]

closed:()
hclose h
is["closed";()]
fails["h\"\"";"Cannot write to handle *. OS reports: Bad file descriptor"]
fails["neg[h]\"\"";"Cannot write to handle *. OS reports: Bad file descriptor"]
fails["hclose h";"*Bad file descriptor"]
fails["(-0W)\"\"";"*Bad file descriptor"]

/ While the tickerplant sleeps, the system accepts a connection but nobody answers the handshake.
h:hopen port
neg[h](`delay;1000;1);neg[h][];system"sleep 0.2";
start:.z.p
fails["hopen(address;100)";"timeout"]
true["0D00:00:00.1<=.z.p-start"]
is["@[hopen;(address;1);0Ni]";0Ni]
is[".z.H";enlist h]
.check.done[]
