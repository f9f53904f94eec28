/ Prints the megabytes in use and in the heap, as vectors are made.
report:{-1" "sv string(2#system"w")div 1048576;}
report[]; small:til 1100000; report[]; large:til 5000000; report[]
