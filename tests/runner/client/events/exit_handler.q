/ Says that it is ready, and calls the peer as it exits.
.z.exit:{0N!h(`echo;x)}
neg[h](`push;"-1\"ready\"")
