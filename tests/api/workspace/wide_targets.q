/ Models that predict 300 numbers for each row.
vectors:new[.kiln.module enlist(`linear;1;300);`mse]
.kiln.fit[vectors;([]a:9?1f;y:9 300#2700?1f);options];
classes:new[.kiln.module enlist(`linear;1;300);`ce]
.kiln.fit[classes;([]a:300?1f;y:`$string til 300);options];
rows:([]a:40000?1f)
