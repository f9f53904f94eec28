/ Goes on from the checkpoint that killed.q left.
seen:()
.check.true"fitted[()!()]~fitted resuming,enlist[`callback]!enlist{seen,:x`epoch}"
.check.match["seen";3 4 5]
