/ Messages that the peer sends unasked, and a peer that misbehaves.
\l runner/client/start.q

h:hopen port
seen:()
note:{seen,:enlist(.z.w;x);x}

/ They are evaluated while a call waits, in order and in the root.
is["neg[h](`push;(`note;1));h(`push;\"note 2\");seen";((h;1);(h;2))]
is[".z.w";0i]
\d .inner
`..h(`push;"where0:system\"d\"");
after:system"d"
\d .
is["(where0;.inner.after)";`.`.inner]
is["h(`push;\"'expected\");h(`echo;1)";1]

is["h(`ask;\"6*7\");h(`ask;\"1+`a\");h(`ask;\"til\");h`answers";(42;(`error;"type");(`error;"nyi"))]

.z.ps:{seen::(`ps;x)}
.z.pg:{(`pg;.z.w;x)}
is["h(`push;1 2);seen";(`ps;1 2)]
is["h(`ask;`x);first h`answers";(`pg;h;`x)]
is["0\"a\";seen";(`ps;"a")]
\x .z.ps
\x .z.pg
fails[".z.ps";".z.ps"]
is["h(`ask;\"1+1\");first h`answers";2]

/ h[] gives the next message without evaluating it.
is["neg[h](`push;(`note;3));h[]";(`note;3)]

/ A handler may call on another handle, or close its own.
other:hopen port
is["h(`push;\"inner:other(`echo;5)\");inner";5]
fails["other(`push;\"hclose .z.w\")";"close handle: *"]
is["closed";()]

/ Messages are put together from any pieces, and several may come in one piece.
three:raze message[0]each(`note;)each(`a;"bc";til 3)
is[;(`a;"bc";til 3)]each"seen:();h(`raw;three;",/:string[1 3 7 9 1000],\:");seen[;1]";

/ Each side writes far more than the sockets hold, and the peer reads nothing while it writes.
total:0
add:{total+:count x}
neg[h](`flood;40;(`add;1000000#0x01));
do[40;neg[h](`echo;1000000#0x02)]
is["neg[h][];total";0]
is["h\"\";total";40000000]

/ A value that the runner lacks is an error, but the connection stays.
kLambda:0x01020000,littleEndian[21],0x64000a00,littleEndian[5],"x"$"k){x}"
fails["neg[h](`raw;kLambda;99);h[]";"nyi"]
is["h(`echo;1)";1]

/ Each of these closes the connection, and calls .z.pc once.
breaks:{[bytes;thenClose]
  closed::();
  c:hopen port;
  neg[c](`raw;bytes;1000);
  if[thenClose;neg[c]`close];
  error:@[c;"";::];
  $[(closed~enlist c)&not c in .z.H;error;"not closed"]}
limit:1073741824
whole:message[2;til 100]
true["all{breaks[x#whole;1b]like\"close handle: *\"}each 0 1 7 8 9 500,count[whole]-1"]
true["breaks[0x01020000,littleEndian limit;1b]like\"close handle: *\""]
is["breaks[0x01020000,littleEndian limit+1;0b]";"limit"]
is["breaks[0x0102000110000000;0b]";"limit"]
is["breaks[0x01020100,littleEndian[14],littleEndian[limit+1],0x0000;0b]";"limit"]
is["breaks[0x01020100,littleEndian[14],littleEndian[limit],0x0000;0b]";"badmsg"]
is["breaks[0x01020000,littleEndian 8;0b]";"badmsg"]
is["breaks[@[whole;1;:;0x03];0b]";"badmsg"]
is["breaks[@[whole;8;:;0x03];0b]";"badmsg"]
is["breaks[@[whole;0;:;0x00];0b]";"nyi"]

/ Writing to a peer that has gone is an error, and not a SIGPIPE.
c:hopen port
neg[c]`close;neg[c][];
fails["do[1000;neg[c](`echo;100000#0x00);neg[c][]]";"snd handle: *"]
.check.done[]
