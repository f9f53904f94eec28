/ What each script in this folder starts with. test_client.py gives it a tickerplant and a folder.
\l helpers/check.q
is:.check.match;true:.check.true;fails:.check.fails

port:"J"$.z.x 0
folder:.z.x 1
address:`$"::",string port
closed:()
.z.pc:{closed,:x}

/ The bytes of a message of some kind: 0 async, 1 sync, 2 response.
message:{[kind;x] @[-8!x;1;:;"x"$kind]}
littleEndian:{reverse 0x0 vs"i"$x}
