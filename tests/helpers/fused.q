/ ktorch's names, and gradients for the tests of fused optimizers.
{key[x]set'x}(`kiln 2:`fns,1)[];
leaf:{gradflag(x;1b); x}
pull:{[w;x] backward Sum mul(mul(w;w);x)}
buffers:{state[x][`parms]`buffers}
