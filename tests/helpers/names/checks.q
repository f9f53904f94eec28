/ What the tests of named dimensions share.
\l helpers/check.q
\l kiln.q

/ Ones of this size, with these names.
t:{[size;names] .kiln.named(.kiln.tensor(`ones;(),size);names)}
leading:{[results] .kiln.tensor(results;0)}
gives:{[code;names] .check.match[".kiln.dimnames ",code;(),names]}
refuses:{[code] .check.fails[code;"*`*"]}
