/ pack and quantize, on values worked out by hand. The Python tests here try many more.
\l helpers/check.q
\l kiln.q

.check.match[".kiln.tensor .kiln.pack(.kiln.tensor(1 2 3e;4 5 6e);`CN)";(1 4e;2 5e;3 6e)]
.check.match[".kiln.tensor .kiln.pack(.kiln.tensor(1 2 3e;4 5 6e);`NC2c)";((1 2e;3 0e);(4 5e;6 0e))]
.check.match[".kiln.tensor .kiln.copyto(.kiln.quantize(1 -3 127e*2;`int8);`long)";1 -3 127]

.check.done[]
