/ Prints each operator that `aten` calls, with its overloads.
\l helpers/releases/facts.q

overloadIn:{[signature] $["."in name:first"("vs signature;last"."vs name;"default"]}
{fact[string x`operator;overloadIn each x`signatures]}each .kiln.help`operator;
exit 0
