/ A table with a column of each type, and tables as JSON.
\P 17
n:120
t:([]time:2024.01.01D+0D05:07*til n;sym:n?`a`b`c;venue:n?3;px:100+sums -.5+n?1f;size:n?1000i;
  lot:100;flag:n?0b;tier:n?.5 1.5;book:(n,3)#(3*n)?1e)
t:update y:px+n?1f,up:n?0b,kind:n?`p`q`r,due:time+n?1D,day:"d"$time,stamp:"z"$time from t
later:update sym:`new,venue:7,lot:5 from t where i in 30 31
/ JSON, with nulls as NaN and temporal values as their ticks.
json:{[x] $[0h<=type x;"[",(","sv json each x),"]";
  -11h=type x;"\"",string[x],"\"";
  type[x]in -8 -9 -15h;$[null x;"NaN";string"f"$x];
  null x;"-9223372036854775808";
  string"j"$x]}
columns:{[t] "{",(","sv{json[x],":",json y}'[cols t;value flip t]),"}"}

/ Exports a model, and prints the data, its predictions for these targets and any probabilities.
report:{[m;data;targets]
  .kiln.exportonnx[`:model.onnx;m];
  -1 columns data;
  p:.kiln.predict[m;data];
  -1 columns$[98h=type p;p;flip targets!enlist p];
  -1 @[{json flip value flip .kiln.probabilities[x;y]}m;data;{"null"}];}
targetsOf:{[m] exec column from .kiln.encoding m where role=`y}
