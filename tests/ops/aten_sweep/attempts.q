/ What the spoilt calls use. `try` prints + for a result, and ~ for an error.
learnt:{@[.kiln.aten;(`requires_grad_;x);::]; x}
joined:{$[`vector=.kiln.class x;.kiln.aten(`flatten_dense_tensors;x);x]}
descend:{@[{.kiln.backward .kiln.aten(`sum;joined x)};x;::]}
try:{1 @[{value x;"+"};x;{"~"}];}
