/ What the scripts that fit a model share.
new:{[net;loss] .kiln.model(net;.kiln.loss loss;.kiln.opt(`sgd;net;.01))}
options:`epochs`quiet!(1;1b)
