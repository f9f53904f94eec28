/ A feature that did not vary in training changes no prediction.
\l helpers/check.q
\l kiln.q
\l helpers/tables/models.q

n:1000
learnt:{[x;encoding] fitted[regression`adamw,.01;([]x;y:.5+.4*sin til count x);option[`encode;enlist[`x]!enlist encoding]]}
isConstant:{[m] first exec constant from .kiln.encoding m}
file:`$":",first system"mktemp"

/ Later values give one prediction, within the targets' range, also from a plan and from a file.
ignores:{[seen;later;encoding]
  m:learnt[seen;encoding];
  .kiln.save[file;m];
  t:([]x:later);
  predictions:(.kiln.predict[m;t];.kiln.score[.kiln.compile[m;::];t];.kiln.predict[.kiln.load file;t]);
  predictions:raze(`change=encoding)_'predictions;
  isConstant[m]and(all predictions within 0 1)and 1e-6>max[predictions]-min predictions}

start:2024.01.02D09:30
prices:"e"$100+.37*til n
.check.true each(
  "ignores[start+0D00:01*til n;start+0D00:01*0 1 2 4;`change]";
  "ignores[(\"z\"$start)+til[n]%1440;(\"z\"$start)+0 1 2 4%1440;`change]";
  "ignores[start+0D07:00:00.000000001*til n;start+0D07*0 1 2 4;`change]";
  "ignores[n#start;start+1D*0 1;`standard]";
  "ignores[100+.01*til n;100 100.01 100.03;`change]";
  "ignores[sums n#.01;100 100.01 100.03;`change]";
  "ignores[\"e\"$100+.01*til n;100 100.01 100.03e;`change]";
  "ignores[\"e\"$(\"e\"$prices*1.1e)%prices;1.1 1.2e;`standard]";
  "ignores[(prices*1.1)%prices;1.1 1e300;`standard]";
  "ignores[n#100;100 200 1000;`standard]";
  "ignores[n#0b;01b;`standard]";
  "ignores[n#3f;3 1e9;`raw]";
  "ignores[n#`a;`a`b`;`onehot]";
  "ignores[n#start;start+0D05*til 3;`timeofday]";
  "ignores[start+0D00:00:01*til n;start+1D*til 3;`dayofweek]");

/ What does vary is used, however little or late.
.check.match[;0b]each(
  "isConstant learnt[1e9+n#0 1f;`standard]";
  "isConstant learnt[1e-30*n?1f;`standard]";
  "isConstant learnt[start+n#0 1;`standard]";
  "isConstant learnt[\"e\"$50000+.01*n#0 1 1;`change]";
  "isConstant learnt[(n#1f),2f;`standard]";
  "isConstant learnt[(n#`a),`;`onehot]";
  "isConstant learnt[start+1D*n#0 1;`dayofweek]");

/ Each item of a vector is a feature.
m:learnt[(n?1f),'7f;`standard]
.check.match["count distinct .kiln.predict[m;([]x:(.5 7;.5 70))]";1]
.check.match["count distinct .kiln.predict[m;([]x:(.5 7;.6 7))]";2]

/ Rows that are not trained on do not make it vary: validation rows, and those with no target or no weight.
lots:update lot:100+100*i=399,w:1f from ticks
ignoresLot:{[data;opts]
  m:fitted[regression`adamw,.01;data;(`x`y!(`a`lot;`y)),opts];
  1=count distinct .kiln.predict[m;([]a:.5;lot:100 200 1000)]}
.check.match["ignoresLot[lots;none]";0b]
.check.match["ignoresLot[inChunks[133;lots];none]";0b]
.check.true each(
  "ignoresLot[lots;option[`validate;.1]]";
  "ignoresLot[inChunks[100;lots];option[`validate;.25]]";
  "ignoresLot[update y:0n from lots where i=399;none]";
  "ignoresLot[update w:0f from lots where i=399;option[`weight;`w]]";
  "ignoresLot[update lot:0N from lots where i=399;option[`nulls;`mean]]");
hdel file;
.check.done[]
