/ Fits until the caller interrupts it, and then waits for another interrupt.
-1 .[.kiln.fit;(m;t;options,`epochs`quiet!(1000000;0b));::];
-1"usable: ",string all not null -100#.kiln.predict[m;t];
while[1b]
