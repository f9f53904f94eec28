/ The rows that the checkpoints were fitted on, and the later rows that they predict.
/ Earlier releases' predictions depend on these, so add columns and change none.

everyNth:{[n;list] @[list;where(n-1)=til[count list]mod n;:;first 0#list]}
withOddColumns:{[t]
  t:update bid:everyNth[7;px],lots:everyNth[5;size] from t;
  update city:(`$("K\366ln";"Z\374rich";"Bern"))size mod 3,letter:"\351e"venue,dish:(`$("cr\352pe";"pie"))"j"$up from t}

training:withOddColumns ticks[0;80]
training:update fee:.25,lot:100,desk:`x,opening:2024.01.02D09:30 from training
training:update rounded:80#.3,.1+.2,ramp:.1*til 80,nearly:1+1e-9*size from training

later:withOddColumns ticks[80;18]
later:update sym:`new from later where i=4
later:update fee:18#.25 .5 -1,lot:18#100 101,desk:18#`x`x`y,opening:time from later
later:update rounded:18#.3 .4 2,ramp:sums 18#.1 .2 .4,nearly:18#1 1.00000001 1.001 from later
