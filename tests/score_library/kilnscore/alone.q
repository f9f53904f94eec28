/ It has brought no library and started no thread.
loaded:{[name] any proc["maps"]like"*",name,"*"}
.check.match["loaded each(\"kilnscore\";\"torch\";\"stdc++\";\"gcc_s\")";1000b]
.check.true"\"Threads:\\t1\"in proc\"status\""
