/ The quantiles of more rows than are kept to estimate them.
\l helpers/check.q
\l kiln.q
\l helpers/tables/models.q
.kiln.dtype`double;

t:([]x:til 400000;y:400000?1f)
o:`epochs`encode!(0;enlist[`x]!enlist`robust)
e:first .kiln.encoding fitted[regression`sgd,0f;inChunks[90000;t];o]
.check.true"all 2000>abs 200000-raze e`mean`deviation"

.check.done[]
