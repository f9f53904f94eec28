/ The timer ticks during a stream of messages.
again:{neg[h](`push;(`again;0))}
do[500;again 0]
.z.ts:{exit 3}
\t 50
