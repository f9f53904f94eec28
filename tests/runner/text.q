/ Strings, and the console display.
\l helpers/check.q
is:.check.match;near:.check.close;true:.check.true;fails:.check.fails

is["string(12;-1.5;2f;1b;`ab;\"c\";0N;0x0a;1e10;1 2)";("12";"-1.5";enlist"2";enlist"1";"ab";enlist"c";"";"0a";"1e+10";enlist each"12")]
is["(4$\"ab\";-4$\"ab\";1$\"ab\";3 -3$(\"ab\";\"cd\"))";("ab  ";"  ab";enlist"a";("ab ";" cd"))]
is["(upper\"aB1\";lower`AB`c;trim\" a b \";ltrim\" a \";rtrim(\" a \";\"b  \"))";("AB1";`ab`c;"a b";"a ";(" a";enlist"b"))]
is["(\",\"vs\"ab,,cd\";\"--\"vs\"ab--cd\";` vs\"ab\\r\\ncd\\n\")";(("ab";"";"cd");("ab";"cd");("ab";"cd"))]
is["(\", \"sv(\"ab\";\"cd\");` sv(\"ab\";\"cd\"))";("ab, cd";"ab\ncd\n")]
is["(` sv`:dir`sub`f.q;` sv`a`b;` vs`:dir/sub/f.q;` vs`a.b;hsym`f`:g)";(`:dir/sub/f.q;`a.b;`:dir/sub`f.q;`a`b;`:f`:g)]
is["(10 vs 407;24 60 60 vs 3725;2 vs 1 6)";(4 0 7;1 2 5;(0 1;0 1;1 0))]
is["(10 sv 4 0 7;24 60 60 sv 1 2 5;256 sv 0x0102)";407 3725 258]
is["(0x0 vs 258i;0x0 sv 0x00000102;0b vs 0x05;0b sv 0000000100000010b)";(0x00000102;258i;00000101b;258h)]
is["\"train-3.csv\"like/:(\"train*\";\"*.csv\";\"*n-*\";\"t?ain-[0-9].csv\";\"*[^3].csv\";\"train\")";111100b]
is["(`ab`cb`ac like\"?b\";(\"ab\";\"ba\")like\"a*\")";(110b;10b)]
is["(\"aaaXaa\"ss\"aa\";\"a1b2\"ss\"[0-9]\";\"abc\"ss\"z\")";(0 4;1 3;0#0)]
is["(ssr[\"a-b-c\";\"-\";\"+=\"];ssr[\"a1b\";\"[a-z]\";upper])";("a+=b+=c";"A1B")]
is["(.Q.f[2;3.14159];.Q.f[1;-2];.Q.fmt[7;3;2.5];.Q.fmt[3;2;10])";("3.14";"-2.0";"  2.500";"***")]
is[".Q.fmt[4;0]each(1f;-12;.2;999.4;1000f;0n)";("  1.";"-12.";"  0.";"999.";"****";"    ")]
is["(count .Q.a;.Q.t 7 9 11;.Q.ty each(1 2;(\"ab\";\"cd\");(1;`a)))";(26;"jfs";"jC ")]
is[".Q.opt(\"-n\";\"3\";\"-4\";\"-fast\")";`n`fast!((enlist"3";"-4");())]
is[".Q.def[`n`rate!(1;0.5)].Q.opt(\"-n\";\"30\")";`n`rate!(30;0.5)]

/ Each of these displays as it is written.
{is[".Q.s1 ",x;x]}each(
  "1 2 3";"1 2h";"1 0N 0Wi";"1 2f";"1.5 0n -0w";"1.5 2e";"0Ne";"101b";"0x00ff";"`a``b";
  "\"a\\n\\\"\\001\"";"`long$()";"\"\"";"()";"(1;`a;(2;\"bc\"))";"`a`b!1 2";"`s#1 2";
  "2024.02.29";"2024.02m";"0Nd";"-0Wp";"09:05";"-00:00:07";"23:59:59.999";"-1D02:03:04.000000005";
  "1999.12.31D23:59:59.000000000";"2000.01.01T12:00:00.000";"{x+y}[;2]";"1e-07");
is[".Q.s1 each(enlist 1;enlist\"a\";enlist 1 2;enlist[`a]!enlist 1;([]a:1 2))";(",1";",\"a\"";",1 2";"(,`a)!,1";"+(,`a)!,1 2")]
is[".Q.s1 each(::;+/;count;neg abs@)";("::";"+/";"#:";"-:@[abs]")]
is[".Q.s1 each(1%3;1234567.8;123456789.)";("0.3333333";"1234568f";"1.234568e+08")]
is["system\"P 3\";r:string 2%3;system\"P 7\";r";"0.667"]

lines:{-1_"\n"vs .Q.s x}
is["lines(1 200;30 4)";("1  200";"30 4  ")]
is["lines(1 2;\"abc\";`d)";("1 2";"\"abc\"";"`d")]
is["lines(\"ab\";\"cd\")";("\"ab\"";"\"cd\"")]

is["lines enlist(1 20;300 4)";enlist"1   20 300 4 "]
is["lines`a`long!1.5 0n";("a   | 1.5";"long| ")]
is["lines([]n:1 20;s:`abc`;t:(\"x\";\"yz\"))";("n  s   t   ";"-----------";"1  abc \"x\" ";"20     \"yz\"")]
is["lines([k:`a`b]v:1 2)";("k| v";"-| -";"a| 1";"b| 2")]
is["{(count x;-2#x)}first lines til 100";(79;"..")]
is["{(count x;last x)}lines([]a:til 100)";(23;"..")]
is["system\"c 10 20\";r:lines til 50;system\"c 25 80\";r";enlist"0 1 2 3 4 5 6 7 8.."]

.check.done[]
