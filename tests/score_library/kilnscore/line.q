/ Saves a plan of 2x+3y+1.
net:.kiln.module(`linear;2;1); .kiln.parm(net;`weight;enlist 2 3e);
.kiln.parm(net;`bias;1#1e); .kiln.save[`:line.plan;.kiln.compile[net;`size,2]];
