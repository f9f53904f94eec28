/ Atomic operators and functions, casts and aggregates.
\l helpers/check.q
is:.check.match;near:.check.close;true:.check.true;fails:.check.fails

/ Promotion
is["type each(1b+1b;0x01+0x01;1h+1h;1i+1h;1i+1;1+1e;1e+1f;1h*1e;1%1;1e%1e)";neg 6 6 6 6 7 8 9 8 9 9h]
is["1 2 3-0.5";0.5 1.5 2.5]
is["6 7%2";3 3.5]
is["1 -1 0%0";0w -0w 0n]
is["(1 0N+1;0Nh+1;0Ni*2.)";(2 0N;0N;0n)]
is["(0W+1;0W+2;0Wi*2i)";(0N;-0W;-2i)]
fails["1+`a";"type"]
fails["1+\"a\"";"type"]
fails["1 2+1 2 3";"length"]
fails["1+{x}";"type"]
is["7 -7 7 -7 div 2 2 -2 -2";3 -4 -4 3]
is["7 -7 7 -7 mod 2 2 -2 -2";1 1 -1 -1]
is["(7.5 div 2;7.5 mod 2;7i div 2)";(3f;1.5;3i)]
is["(1 div 0;0N div -1;0N mod -1)";0W 0N 0N]
is["2 xexp 10 -1";1024 0.5]
near["2 xlog 32";5f]
is["5 xbar 4 5 11 -1";0 5 10 -5]
is["0.5 xbar 1.3";1f]

/ Recursion
is["(1;2 3)*(10;100 1000)";(10;200 3000)]
is["1+`a`b!(1;2 3)";`a`b!(2;3 4)]
is["(`a`b!1 2)+`b`c!10 20";`a`b`c!1 12 20]
is["(`a`b!1 2)-`b`c!10 20";`a`b`c!1 -8 -20]
is["(`a`b!1 2)=`b`c!2 3";`a`b`c!010b]
is["2*([]a:1 2;b:3 4)";([]a:2 4;b:6 8)]
is["([]a:1 2)+([]a:10 20)";([]a:11 22)]
is["([]a:1 2;b:3 4)-`a`b!1 3";([]a:0 1;b:0 1)]
is["([k:1 2]v:1 2)+([k:2 3]v:10 20)";([k:1 2 3]v:1 12 20)]
is["neg`a`b!(1;([]c:1 2))";`a`b!(-1;([]c:-1 -2))]

/ Comparison
is["(1 2 3=2;1 2 3<2;1 2 3>2;1 2 3<=2;1 2 3>=2;1 2 3<>2)";(010b;100b;001b;110b;011b;101b)]
is["(1=1f;\"a\"=97;`a<`b;0N<-0W;0n<-0w;0N=0n)";111111b]
is["((0.1+0.2)=0.3;(0.1+0.2)~0.3;(0.1+0.2)>0.3;1=1+1e-12)";1100b]
is["(1~1f;1~enlist 1;()~0#0;{x}~{x};(`a`b!1 2)~`b`a!2 1)";00010b]
fails["`a=1";"type"]
is["(1 5|3;1 5&3.;01b or 00b;01b and 11b;\"az\"|\"m\")";(3 5;1 3f;01b;01b;"mz")]
is["0 3 5 6 within 3 5";0110b]
is["(0^1 0N;0.5^1 0N;`z^`a`;\"_\"^\"a b\";1 2^0N 5)";(1 0;1 0.5;`a`z;"a_b";1 5)]
is["fills 0N 1 0N 0N 2 0N";0N 1 1 1 2 2]

/ One argument
is["(neg 1b;abs -2 0N 3h;signum -4 0 0.5 0n)";(-1i;2 0N 3h;-1 0 1 -1i)]
is["(floor -1.5 1.5 0n;ceiling -1.5 1.5 2)";(-2 1 0N;-1 2 2)]
is["floor 3-1e-13";2]
fails["floor 2000.01.01T12:00";"type"]
is["(not 0 2;null 1 0n;reciprocal 4;sqrt 9 -1)";(10b;01b;0.25;3 0n)]
near["(exp 1;log 10;4*atan 1;acos -1;2*asin 1)";2.718281828459 2.302585092994,3#3.14159265359]
near["(sin acos[-1]%6;cos acos[-1]%3;tan acos[-1]%4)";0.5 0.5 1]

/ Casts
is["\"j\"$1.4 1.5 -1.5 0n 0w";1 2 -2 0N 0W]
is["(`short$3.;\"e\"$2;9h$1b;\"b\"$0 3;\"c\"$97;\"x\"$258)";(3h;2e;1f;01b;"a";0x02)]
is["\"ij\"$1.1 2.2";(1i;2)]
is["`float$(1;2 3)";(1f;2 3f)]
is["`long$()";0#0]
is["(`$\" ab \";`$(\"a\";\"bc\"))";(`ab;`a`bc)]
is["(\"J\"$\"-12\";\"F\"$\"1e-2\";\"I\"$(\"7\";\"x\";\"\");\"H\"$\"40000\";\"B\"$\"y\";\"X\"$\"1f\")";(-12;0.01;7 0N 0Ni;0Nh;1b;0x1f)]
is["\"JS\"$(\"12\";\"ab\")";(12;`ab)]
is["string\"G\"$\"00010203-0405-0607-0809-0a0b0c0d0e0f\"";"00010203-0405-0607-0809-0a0b0c0d0e0f"]
fails["\"j\"$`a";"type"]
fails["\"J\"$1";"type"]

/ Aggregates
is["(sum 1 0N 2;sum 110b;sum 1 2h;sum(1 2;3 4);sum 0#0.;prd 2 3 0N)";(3;2i;3i;4 6;0f;6)]
is["(max 1 0N 3;min 1 0N 3;max 0#0;min 0#0.;max(1 5;4 2))";(3;1;-0W;0w;4 5)]
is["(avg 1 0N 2;avg(1 2;3 6);avg 0#0;med 9 1 4;med 1 2 4 9)";(1.5;2 4f;0n;4f;3f)]
is["(sum`a`b!1 2;max([]a:1 2;b:4 3))";(3;`a`b!2 4)]
is["(all 1 2;all 10b;any 00b;any 0 3;all();any())";100110b]
sample:2 4 4 4 5 5 7 9
near["(var;dev;svar;sdev)@\\:sample";4 2f,(32%7),sqrt 32%7]
near["(1 2 3 cov 2 4 9;1 2 3 scov 2 4 9;1 2 3 cor 6 4 2)";(7%3;3.5;-1f)]
is["(1 3 wavg 10 20;1 3 wsum 10 20;1 1 wavg 4 0N)";17.5 70 4]
near["var(1 2;3 0N;5 6)";(8%3),4f]
fails[;"type"]each("sum`a`b";"sum\"ab\"";"prds\"ab\"");

/ Running and moving
is["(sums 1 0N 2;prds 2 3;mins 3 4 1;maxs 3 1 4;avgs 2 4 0N)";(1 1 3;2 6;3 3 1;3 3 4;2 3 3f)]
is["(deltas 2 5 4;ratios 2 6 3;differ`a`a`b)";(2 3 -1;2 3 0.5;101b)]
is["(2 msum 1 2 4;2 mavg 1 2 4;2 mcount 1 0N 4)";(1 3 6;1 1.5 3;1 1 1i)]
is["(2 mmax 3 1 2;2 mmin 3 1 2;2 mdev 1 3 7)";(3 3 2;3 1 1;0 1 2f)]
is["0.5 ema 4 8 2";4 6 4f]

/ Matrices
is["(1 2f;3 4f)mmu(0 1f;2 0f)";(4 1f;8 3f)]
is["((1 2f;3 4f)$1 1f;1 1f$(1 2f;3 4f);1 2e mmu 3 4e)";(3 7f;4 6f;11e)]
near["inv(0 2f;4 2f)";(-0.25 0.25;0.5 0)]
fails["(1 2;3 4)mmu(1 2;3 4)";"type"]
fails["1 2f mmu 1 2 3f";"length"]

/ Random numbers
true["all(1000?5)in til 5"]
is["count distinct 1000?5";5]
true["all(1000?2.)within 0 2"]
is["asc -20?20";`s#til 20]
is["count distinct -50?1000000";50]
is["asc 0N?`b`a`c";`s#`a`b`c]
is["type each(2?1e;2?0b;2?`2;2?0Ng;2?2000.01.09;rand 3;rand`a`b)";8 1 11 2 14 -7 -11h]
true["system\"S 7\";a:9?100;system\"S 7\";a~9?100"]
fails["-4?3";"length"]

.check.done[]
