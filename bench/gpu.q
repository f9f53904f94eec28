/ Times training on a device, and prints a case and the seconds that a step takes.
/ Usage: kiln bench/gpu.q CASE DEVICE BATCH STEPS BLOCKS PRECISION GRAPH
\l kiln.q
case:`$.z.x 0; device:`$.z.x 1; batchSize:"J"$.z.x 2; steps:"J"$.z.x 3; blocks:"J"$.z.x 4
rows:steps*batchSize
noise:{[size] .kiln.tensor(`randn;size;device)}

/ Each case is a network, a loss, inputs and targets.
mlp:{[]
  layers:(`sequential;(`linear;64;256);`relu;(`linear;256;256);`relu;(`linear;256;1));
  (.kiln.seq layers;`mse;noise rows,64;noise rows,1)}
lstm:{[]
  output:.kiln.seq(`sequential;(`select;1;-1);(`linear;128;1));
  ((`recur;enlist(`lstm;32;128;2;1b;1b);output);`mse;noise rows,50 32;noise rows,1)}
gpt:{[]
  width:512; context:128; alphabet:256;
  attention:(`residual;.kiln.seq(`sequential;(`selfattention;width;8;0f;1b)));
  expansion:(`residual;.kiln.seq(`sequential;
    (`layernorm;width);(`linear;width;4*width);`gelu;(`linear;4*width;width)));
  embedding:.kiln.seq(`sequential;(`embedseq;alphabet;width;context));
  output:.kiln.seq(`sequential;(`layernorm;width);(`linear;width;alphabet);(`transpose;1;2));
  tokens:.kiln.tensor((rows,context)#(rows*context)?alphabet;device);
  mask:.kiln.triu(.kiln.tensor(`full;2#context;-0we;device);1);
  inputs:.kiln.vector(tokens;.kiln.expand(mask;rows,1,2#context));
  ((`seqlist;embedding),(blocks#enlist(`sequential;attention;expansion)),enlist output;`ce;inputs;tokens)}

parts:get[case][]
net:.kiln.module parts 0
.kiln.to(net;device)
m:.kiln.model(net;.kiln.loss parts 1;.kiln.opt(`adamw;net))
.kiln.train(m;`batchsize`precision`graph!(batchSize;`$.z.x 5;"B"$.z.x 6))
.kiln.train(m;parts 2;parts 3);

/ The best of three passes, after one to warm up. Each has its own capture, and waits for its loss.
.kiln.run m;
seconds:min{[ignored] start:.z.p; .kiln.run m; 1e-9*"j"$.z.p-start}each til 3
-1 string[case]," ",string seconds%steps;
exit 0
