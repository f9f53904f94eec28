/ What the runner lacks signals nyi, and absurd input signals rather than crashes.
\l helpers/check.q
is:.check.match;near:.check.close;true:.check.true;fails:.check.fails

fails[;"nyi"]each(
  "parse\"1\"";"eval 1";"hopen`:unix://5000";"md5\"a\"";"([]a:1 2)uj([]a:1 2)";"([]a:1 2)ij([a:1 2]b:1 2)";
  "wj[1;2;3;4]";"views[]";"aView::1";"k)!3";"\\p 5000";"\\x .z.po";"\\w 0";".Q.dpft";".j.j 1";".h.hu\"a\"";
  ".z.a";".z.po:{}";"-18!1";"`:splayed/ set([]a:1 2)";"(a;b):1 2";"([a:1])";"value{x}";"`:file 1");
fails["parse:1";"assign"]

fails["{.z.s x}0";"stack"]
fails["{value x}\"{value x}x:\\\"f:{f[]};f[]\\\"\"";"stack"]
fails["self:`self;self 1";"stack"]
fails[(100000#"("),"1",100000#")";"stack"]
fails[(200000#"1+"),"1";"stack"]
fails["neg",200000#"[]";"stack"]

deep:100000 enlist/1
is["count deep";1]
fails[;"stack"]each("deep+1";"deep~100000 enlist/1";"-8!deep";"string deep";"distinct(deep;1;2;3;4)");
is["-2#.Q.s1 deep";".."]
/ The list was 100,000 objects, and `before` is one more.
is["before:.runner.objects[];deep:0;before-.runner.objects[]";99999]

/ A dictionary that holds one dictionary holds a table, and so on down.
is["chain:100{enlist[`a]!enlist x}/7;(chain . 100#`a;100{x`a}/enlist[chain]1)";7 0N]

fails[;"wsfull"]each("til 0W";"10000000000000#1";"1000000 1000000 1000000#0";"0W?1.";"0W$\"ab\"";"0W{x}\\1");
fails["where 0W 0W";"limit"]
is["(-0W div -1;0N div 0;0N mod 0;neg 0N;abs 0N;\"i\"$1e300)";(0W;0N;0N;0N;0N;0Wi)]

/ Sizes that Kiln's users reach
is["count each(first;::)@\\:60000 28 28#0x01";28 60000]
is["sum 2*til 10000000";10000000*9999999]
is["count group(til 3000000)mod 1000";1000]
is["v:();do[300000;v,:1];i:0;do[300000;v[i]+:i;i+:1];sum v";150000*300001]

/ Nothing is left behind, whether or not the code fails.
leaked:{[code] @[value;code;::];before:.runner.objects[];do[5;@[value;code;::]];.runner.objects[]-before}
baseline:leaked"1"
{is["leaked ",.Q.s1 x;baseline]}each(
  "{x+y}/[til 9]";"(1;2;1+`a)";"{x+1}each(1;`a)";"select sum a by b from([]a:1 2;b:3 4)";"(1;2";
  "{a:til 9;'\"no\"}[]";"{1+$[x;:1;2]}1b";"-9!-3_-8!(1;`a)";"@[(1;2 3);1 5;:;0]";"{.z.s x}0");

.check.done[]
