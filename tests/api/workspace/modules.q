/ Modules and a plan whose results are many small vectors.
net:.kiln.module enlist(`linear;1;300); x:50000 1#1e
plan:.kiln.compile[net;enlist[`size]!enlist 1]
wide:.kiln.module .kiln.seq`sequential,40#enlist(`linear;600;600)
