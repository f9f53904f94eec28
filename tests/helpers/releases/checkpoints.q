/ Writes a small fitted model of each sort to the folder given. predictions.q reads them.
\l helpers/releases/facts.q
\l helpers/releases/checkpoint_rows.q

fileFor:{[name] hsym`$.z.x[0],"/",string[name],".safetensors"}
write:{[name;net;loss;t;options]
  .kiln.fit[m:modelOf[net;loss;`sgd];t;(`x`y`epochs`batchsize`quiet!(`px`size;`ret;2;16;1b)),options];
  .kiln.save[fileFor name;m];}
.kiln.seed 1;

/ Features
encode:`px`size`time`venue!(`standard`change;`raw;`standard`timeofday`dayofweek;`onehot)
write[`encodings;perceptron 1;`mse;training;`x`by`encode!(`px`size`time`venue`sym`side`book;`sym;encode)]
write[`index;embedding[];`huber;training;`x`encode!(`px`sym`size;`sym`size!`index`index)]
write[`latin1;perceptron 2;`ce;training;`x`y!(`px`city`letter;`dish)]
write[`windows;recurrent[];`mse;training;`by`time`window`validate`gap!(`sym`venue;`time;3;.3;1)]
{write[x;perceptron 1;`mse;training;`x`by`nulls`encode!(`bid`lots;`sym;x;enlist[`bid]!enlist`standard`change)]}each`drop`mean`fill;

/ Features that were constant in training, exactly or but for rounding, or that hardly varied. Each has its own file,
/ since the effect of one could hide that of another.
write[`constant;perceptron 1;`mse;training;`x`encode!(`px`fee`lot;`fee`lot!(`standard`change;`standard))]
encode:`fee`lot`opening!(`raw;`onehot;`timeofday`dayofweek)
write[`constant_unscaled;perceptron 1;`mse;training;`x`encode!(`px`fee`lot`desk`opening;encode)]
write[`constant_index;embedding[];`mse;training;`x`encode!(`px`desk;enlist[`desk]!enlist`index)]
write[`rounded;perceptron 1;`mse;training;`x`y!(`px`rounded;`ret)]
write[`steady_change;network enlist(`linear;0N;1);`mse;training;`x`encode!(`px`ramp;enlist[`ramp]!enlist`change)]
write[`nearly_constant;network enlist(`linear;0N;1);`mse;training;`x`y!(`px`nearly;`ret)]

/ Targets and losses
write[`class;perceptron 3;(`ce;1 2 3e);training;`y`metrics!`label`accuracy]
write[`classes;perceptron 5;`ce;training;enlist[`y]!enlist`label`venue]
write[`flag;perceptron 1;`bcelogits;training;`y`window!(`up;2)]
write[`vector;perceptron 2;`l1;training;enlist[`y]!enlist`curve]
write[`targets;perceptron 3;`mse;training;`y`encode!(`ret`vol`due;enlist[`ret]!enlist`raw)]
write[`counts;perceptron 1;`poissonloss;training;enlist[`y]!enlist`trades]
write[`weight;perceptron 1;`mse;training;enlist[`weight]!enlist`w]
write[`own_loss;perceptron 1;`mse;training;enlist[`loss]!enlist absoluteError]

/ Two runs to resume: one that ended early with its best weights, and one that was killed during its sixth epoch.
/ The tolerance leaves some epochs with no gain, so the rate has been cut and the best epoch is not the last.
run:{[name;callback]
  net:network((`linear;0N;3;0b);(`batchnorm1d;3);`tanh;(`linear;3;1));
  .kiln.to(net;`double);
  options:`x`y`epochs`batchsize`validate`patience`tolerance`schedule`period`factor!(`px`size;`ret;12;16;.3;5;.3;`plateau;1;.7);
  .kiln.fit[modelOf[net;`mse;`adam];training;options,`checkpoint`callback`quiet!(fileFor name;callback;1b)];}
run[`resume_stopped;{if[5=x`epoch;:`stop]}]
.[run;(`resume_killed;{if[6=x`epoch;'"killed"]});{if[not x like"*killed*";'x]}]
exit 0
