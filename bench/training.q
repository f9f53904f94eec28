/ Times training, and prints a case and the seconds that a step takes on each line.
/ Usage: kiln bench/training.q LIBRARY CASE STEPS, where LIBRARY is kiln, or ktorch's path less its .so
library:.z.x 0; case:`$.z.x 1; steps:"J"$.z.x 2
{[functions] key[functions]set'value functions;}((`$library)2:(`fns;1))[];
setting(`threads;1)
seed 0

batchSize:64; rows:steps*batchSize
noise:{[size] tensor(`randn;size)}
mlp:(`sequential;(`linear;64;256);`relu;(`linear;256;256);`relu;(`linear;256;1))
block:{[inputs;outputs] ((`conv2d;inputs;outputs;3;1;1);`relu;(`maxpool2d;2))}
convnet:`sequential,block[1;16],block[16;32],(`flatten;(`linear;1568;10))
modelOf:{[net;criterion] o:opt(`adamw;net); model(net;loss criterion;o)}

/ Each of these gives a function that runs one shuffled epoch and reads its mean loss.
withRun:{[net;criterion;x;y]
  m:modelOf[net;criterion];
  train(m;`batchsize`shuffle;(batchSize;1b));
  train(m;x;y);
  {[m;ignored] run m}[m]}
recurrent:{[] module(`recur;enlist(`lstm;32;64;2;1b;1b);seq(`sequential;(`select;1;-1);(`linear;64;1)))}
withFit:{[]
  system"l kiln.q";
  t:flip(`$"c",'string til 65)!{[ignored] -1e+rows?2e}each til 65;
  m:modelOf[module seq mlp;`mse];
  {[m;t;ignored] .kiln.fit[m;t;`epochs`batchsize`quiet!(1;batchSize;1b)]}[m;t]}

epoch:$[case=`mlp;withRun[module seq mlp;`mse;noise rows,64;noise rows,1];
  case=`lstm;withRun[recurrent[];`mse;noise rows,50 32;noise rows,1];
  case=`convnet;withRun[module seq convnet;`ce;noise rows,1 28 28;tensor rows?10];
  withFit[]]

/ The best of three epochs, after one to warm up.
epoch[];
seconds:min{[ignored] start:.z.p; epoch[]; 1e-9*"j"$.z.p-start}each til 3
-1 string[case]," ",string seconds%steps;
exit 0
