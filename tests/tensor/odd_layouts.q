/ api/sweep.q seldom draws a format, so here each argument of a good call takes each odd value in turn.
\l helpers/check.q
\l kiln.q
{x set .kiln x}each key(`ktorch 2:(`fns;1))[];
\l helpers/odd_values.q

packed:.kiln.pack(2 3#1e;`KC2k)
awkward:(packed;.kiln.quantize(packed;`int8;1);tensor(`zeros;0 4611686018427387904);
  expand(tensor 1e;3 2);.kiln.link 1 2e)
odd:.odd.data,.odd.handles[],awkward
described:{`format`sizes!(x;y)}

complaints:{[name;build]
  messages:{[name;build;item] .odd.trace[name;argument:build item]; @[{x y;""}.kiln name;argument;::]}[name;build]each odd;
  distinct messages where not{(0=count y)or .odd.isReadable[x;y]}[name]each messages}
expectNone:{[name;build] .check.match["count complaints[`",string[name],";",build,"]";0]}

expectNone[`pack]each("{(x;`KC2k3c)}";"{(x;`CN)}";"{(x;`C4c)}";"{(x;`NHWC2c)}";"{(packed;x)}";"{(packed;`CK;x)}");
expectNone[`unpack]each("{(x;`CK;described[`KC2k;2 3])}";"{(Neg packed;`CK;described[`KC2k;x])}";"{(Neg packed;`CK;described[x;2 3])}");
expectNone[`blocking]each("{x}";"{(x;`KC)}";"{(x;`C)}");
expectNone[`quantize]each("{(x;`int8)}";"{(x;`int16;0)}";"{(x;`int8;-1)}";"{(packed;`int8;x)}";"{(packed;x)}");
expectNone[`dequantize;"{x}"];
.check.done[]
