/ The scripts in this folder work in Kiln's namespace, to call its functions by their short names.
\d .kiln
inUse:{[] (.test.resident[];.runner.objects[];count obj[])}
/ The first reading makes objects of its own.
growth:{[n;work] do[n div 20;work[]]; b:inUse[]; b:inUse[]; do[n;work[]]; inUse[]-b}
newModel:{[net] model(net;loss`mse;opt(`adamw;net))}
