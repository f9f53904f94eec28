"""`learn`, `walk`, `tune` and the options that they brought to `fit`, on several ranks."""

import harness
import ranks
from test_distributed_training import COMMON

WALKS = r"""
calls:0
make:{[rows;options] calls+:1; .kiln.learn[rows;(`x`y`epochs`quiet!(`a`s;`y;1;1b)),options]}
spans:`folds`seed`quiet!(3;7;1b)
walked:{.kiln.walk[make[;()!()];t;spans]}
tuned:{.kiln.tune[make;t;spans,`folds`grid!(1;enlist[`lr]!enlist .01 .1)]}
alone:(walked[];tuned[])
.kiln.join[];
calls:0
.check.match["(walked[];tuned[])";alone]
.check.match["calls";3 2 me]
.check.match[".kiln.world[]`size";2]
.check.fails[".kiln.walk[{$[me;'\"no\";make[x;()!()]]};t;spans]";"*fold 1: no"]
.check.true"same .kiln.predict[.kiln.learn[t;`x`y`epochs`quiet`budget!(`a`s;`y;2;1b;600)];t]"
"""

FITS = r"""
t:update bar:i mod 13 from t
encode:`a`big`w!(`robust`quantile;`withingroup;`log)
options:quiet,`x`y`epochs`encode`scaleby`mincount!(`a`big`w`s;`y;2;encode;`s;30)
options,:`validate`icby`metrics!(t;`s;`rankic`own!(::;{avg abs x-y}))
fitted:{[data;extra]
  m:model[1;plain 1;`ic;(`sgd;.1)];
  (figures .kiln.fit[m;data;options,extra]),"f"$weights m}
encoded:{[data]
  m:model[1;plain 1;`mse;(`sgd;.1)];
  .kiln.fit[m;data;options,`epochs`validate!(0;0)];
  raze .kiln.tensor .kiln.encode[m;t]`inputs}
/ Two ranks take two whole batches in each step.
alone:(fitted[t;`batchby`accumulate!(`bar;2)];encoded t)
.kiln.join[];
.check.true"near[fitted[t;`batchby`accumulate!(`bar;1)];alone 0]"
.check.true"near[encoded({select from t where x=bar mod 3};til 3);alone 1]"
.check.true"same fitted[({select from t where x=bar mod 3};til 3);`batchby`accumulate!(`bar;1)]"
"""


class Folds(ranks.Case):
    def test_ranks_share_the_folds(self):
        self.run_ranks(COMMON + WALKS)

    def test_batches_by_key_and_pooled_encodings(self):
        self.run_ranks(COMMON + FITS)


if __name__ == "__main__":
    harness.main()
