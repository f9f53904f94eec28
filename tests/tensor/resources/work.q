/ Work that is large enough to start every pool of threads.
x:.kiln.tensor(`randn;600 600); .kiln.mm(x;x); .kiln.Exp x;
net:.kiln.module enlist(`conv2d;4;8;3); .kiln.forward(net;.kiln.tensor(`randn;8 4 64 64));
