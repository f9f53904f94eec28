/ A handle on a tensor of any type and shape, from a flat list.
shaped:{[items;shape] .kiln.aten(`view_copy;items;shape)}
T:{[items;dtype;shape] shaped[.kiln.tensor(items;dtype);shape]}
C:{[parts;dtype;shape]shaped[.kiln.aten(`complex;T[parts 0;dtype;-1];parts 1);shape]}

/ The q value of a result.
contents:{$[112h<>type x;x;`vector=.kiln.class x;.kiln.vector x;.kiln.tensor x]}
