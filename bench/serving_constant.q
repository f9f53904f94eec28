/ The peer: examples/subscriber.q with a constant for every score, and nothing to prepare.
system"l ",(1_string first` vs hsym .z.f),"/../examples/subscriber.q"
.kiln.score:{[plan;columns] count[first columns]#1f}
.kiln.prepare:{[arguments] 0}
