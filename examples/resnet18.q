/ ResNet-18 (He et al., 2015), with the ImageNet weights that timm publishes as resnet18.a1_in1k.
/ Run it with: kiln examples/resnet18.q WEIGHTS
/ WEIGHTS is that model's model.safetensors, or any torch.save of a torchvision or timm ResNet-18.
\l kiln.q

if[not count .z.x;-2"usage: kiln resnet18.q WEIGHTS";exit 1];

conv:{[name;inputs;outputs;size;stride]
  (`conv2d;name;inputs;outputs;size;`stride`pad`bias!(stride;size div 2;0b))}
norm:{[name;channels] (`batchnorm2d;name;channels)}

/ A block adds two convolutions to its input. One that adds channels also halves the image, and so
/ must pass its input through a convolution of its own.
block:{[inputs;outputs]
  stride:outputs div inputs;
  main:.kiln.seq(`sequential`main;conv[`conv1;inputs;outputs;3;stride];norm[`bn1;outputs];`relu;
    conv[`conv2;outputs;outputs;3;1];norm[`bn2;outputs]);
  shortcut:.kiln.seq(`sequential`downsample;conv[`;inputs;outputs;1;stride];norm[`;outputs]);
  $[stride=1;(`residual;main;`relu);(`residual;main;shortcut;`relu)]}
stage:{[name;inputs;outputs] (`sequential,name;block[inputs;outputs];block[outputs;outputs])}

stem:(conv[`conv1;3;64;7;2];norm[`bn1;64];`relu;(`maxpool2d;3;2;1))
stages:stage'[`layer1`layer2`layer3`layer4;64 64 128 256;64 128 256 512]
head:((`adaptavg2d;1);`flatten;(`linear;`fc;512;1000))
net:.kiln.module(.kiln.seq`sequential,stem),stages,1_.kiln.seq`sequential,head

/ Python's layer1.0.conv1 is layer1.0.main.conv1 here, and so on for each block.
blocks:raze{[n] ("layer",string n),/:(".0.";".1.")}each 1 2 3 4
under:{[branch] `$raze{[prefix] prefix,/:string`conv1`bn1`conv2`bn2}each blocks,\:branch}
.kiln.loadinto[net;first .z.x;(enlist`rename)!enlist under[""]!under"main."];

/ Images are batch x 3 x height x width, from 0 to 1. The result is a score for each of 1000 classes.
scores:{[images]
  .kiln.evaluate(net;{[image] (image-.485 .456 .406)%.229 .224 .225}each images)}

/ Upright black and white stripes.
stripes:3#enlist 224#enlist"f"$8>til[224]mod 16
-1"likeliest ImageNet classes: "," "sv string 5#idesc first scores enlist stripes;
