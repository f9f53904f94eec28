/ This process's resident memory, in bytes.
.test.resident:{1024*"J"$first system"awk '/^VmRSS/ {print $2}' /proc/",string[.z.i],"/status"}
