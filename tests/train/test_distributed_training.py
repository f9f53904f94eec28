"""`fit` and `run` on several ranks, against one process and against PyTorch."""

import signal

import harness
import ranks
import torch

COMMON = r"""
system"S 1"
n:101
t:([]a:n?1f;big:1000000000000000000+n?1000;s:n?`u`v`w;w:1+n?1f)
t:update y:a+(s=`u)+n?1f,yes:.5<a*n?2f from t
model:{[seed;layers;loss;rule]
  .kiln.seed seed;
  net:.kiln.module .kiln.seq`sequential,layers;
  .kiln.model(net;.kiln.loss loss;.kiln.opt(rule 0;net),1_rule)}
plain:{((`linear;0N;8);`tanh;(`linear;8;x))}
weights:{raze raze each value .kiln.dict .kiln.parms x}
near:{$[count[x]=count y;all(not null x+y)&(abs x-y)<=1e-5*1|abs y;0b]}
figures:{"f"$raze value flip delete seconds from x}
quiet:enlist[`quiet]!enlist 1b
same:{1=count distinct .kiln.allgather x}
"""

# Each case is run alone and then in the world, where only rank 0 has the same seed.
MATCHES = r"""
fitted:{[outputs;loss;rule;data;options;seed]
  m:model[seed;plain outputs;loss;rule];
  history:.kiln.fit[m;data;quiet,(`x`y`epochs`batchsize!(`a`big`s;`y;3;16)),options];
  figures[history],weights m}
ran:{[loss;rule;options;seed]
  m:model[seed;plain 3;loss;rule];
  .kiln.train(m;(`batchsize`shuffle`metrics!(10;1b;`loss`accuracy`batchloss`output)),options);
  .kiln.train(m;"e"$flip t`a`w;`u`v`w?t`s);
  metrics:{.kiln.run y}[;m]each til 2;
  ("f"$(raze/)metrics),weights m}
sgd:(`sgd;.1;.9)
cases:()!()
cases[`uneven]:fitted[1;`mse;sgd;t;`validate`metrics`weight!(.2;`mae`r2;`w)]
cases[`empty]:fitted[1;`mse;(`sgd;.01);t;`batchsize`epochs!1 1]
cases[`auc]:fitted[1;`bcelogits;(`adam;.01);t;`y`validate`metrics`batchsize!(`yes;.3;`auc`accuracy;25)]
cases[`sums]:fitted[1;(`mse;`sum);(`sgd;.005);t;`accumulate`schedule!(3;`cosine)]
cases[`patience]:fitted[1;`mse;sgd;t;`epochs`validate`patience`tolerance`schedule`period!(9;.2;3;1f;`plateau;1)]
cases[`lbfgs]:fitted[1;`mse;(`lbfgs;.1;2);t;`batchsize`epochs!101 2]
cases[`run]:ran[`ce;sgd;()!()]
cases[`classweights]:ran[(`ce;1 5 0e);sgd;`metrics`accumulate`clipnorm!(`loss;2;.5)]
cases[`hidden]:{[seed]
  .kiln.seed seed;
  net:.kiln.module enlist(`gru;1;2;enlist[`batchfirst]!enlist 1b);
  m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.1));
  .kiln.train(m;`batchsize`hidden!(3;1b));
  loss:.kiln.run(m;"e"$9 4 1#t`a;"e"$9 4 2#t`w);
  loss,weights m}
cases[`runempty]:ran[`ce;(`sgd;.01);`batchsize`droplast!(1;1b)]
alone:cases@\:1
.kiln.join[];
{.check.true"near[cases[`",x,"]1+me;alone`",x,"]"}each string key cases;
"""

CHUNKS = r"""
sorted:`s`big xasc t
bounds:0 40 40 47 101
chunk:{(bounds[x+1]-bounds x)#bounds[x]_sorted}
options:quiet,`x`y`epochs`batchsize`metrics!(`a`big`s;`y;3;1000;`rmse)
whole:model[1;plain 1;`mse;(`sgd;.1)]
expected:figures .kiln.fit[whole;sorted;options]
.kiln.join[];

/ With as many ranks as chunks that have rows, each epoch is one batch of all the rows.
m:model[1+me;plain 1;`mse;(`sgd;.1)]
.check.true"near[figures .kiln.fit[m;(chunk;0 2 3);options];expected]"
.check.true"near[weights m;weights whole]"
.check.true"near[.kiln.predict[m;t];.kiln.predict[whole;t]]"

/ More chunks than ranks, one of them empty, and then fewer.
layers:((`linear;0N;8);(`batchnorm1d;8);(`drop;.2);(`linear;8;1))
small:options,`batchsize`validate!(6;.2)
m:model[me;layers;`mse;(`adam;.01)]
.check.match[".kiln.fit[m;(chunk;0 1 2 3 2);small]`rows";3#101]
.check.true"same .kiln.predict[m;t]"
.check.match[".kiln.fit[m;(chunk;0 3);small]`rows";3#40]
.check.true"same figures .kiln.history m"

/ A rank whose chunk has one row cannot normalise it, and the row is skipped.
sized:({x#sorted};1 20 30)
.check.match[".kiln.fit[model[me;layers;`mse;(`adam;.01)];sized;options]`rows`skipped";3#'50 1]

/ A feature is constant only if it is so over the chunks of all the ranks.
marked:({update lot:100,day:x,s:`u,venue:`p`q`r`r x from chunk x};0 2 3)
.kiln.fit[m:model[me;plain 1;`mse;(`sgd;.1)];marked;options,enlist[`x]!enlist`lot`day`s`venue];
.check.match["exec constant from .kiln.encoding m";10100b]

/ Each rank purges its own chunks: the gap reaches back through the third chunk to the first.
gapped:options,`validate`gap!(.3;9)
.check.match[".kiln.fit[model[me;plain 1;`mse;(`sgd;.1)];(chunk;0 2 3);gapped]`rows";3#38]
"""

FAILURES = r"""
.kiln.join[];
new:{model[1;plain 1;`mse;(`sgd;.1)]}
options:quiet,`x`y`epochs!(`a`s;`y;4)
fit:{[data;more] .kiln.fit[m::new[];data;options,more]}
.check.fails["fit[t;enlist[`batchsize]!enlist 8+me]";"*disagree*batchsize 8*batchsize 9"]
.check.fails["fit[me _t;()!()]";"*tables differ in column `a"]
layers:((`linear;0N;8);`tanh`relu me;(`linear;8;1))
.check.fails[".kiln.fit[model[1;layers;`mse;(`sgd;.1)];t;options]";"*disagree*tanh*relu*"]
.check.fails[".kiln.fit[model[1;plain 1;`mse;(`sgd;.1+me)];t;options]";"*disagree*lr 0.1*lr 1.1"]
.check.fails[".kiln.run(new[];(9+me;1)#1e;(9+me;1)#1e)";"*disagree*9 x 1*10 x 1*"]
.check.fails["fit[t;enlist[`epochs]!enlist 1 -1 me]";("*rank 1 failed: *epochs*";"*epochs*")me]
.check.match["count fit[t;enlist[`callback]!enlist{if[me&2=x`epoch;:`stop]}]";2]
.check.fails["fit[t;enlist[`callback]!enlist{if[me;'\"oops\"]}]";"*oops*"]
interrupt:{[row] if[me;system"kill -2 ",string .z.i]}
.check.fails["fit[t;enlist[`callback]!enlist interrupt]";"*interrupted*"]
.check.true"same weights m"
.check.fails[".kiln.fit[m;me _t;options]";"*disagree*101 rows*100 rows*"]
poisoned:{[output;target] .kiln.mul(.kiln.mean output;1 0n me)}
.check.fails["fit[t;enlist[`loss]!enlist poisoned]";"*not finite*"]
.check.true"same weights m"

/ Rank 1's backward pass fails, since what it needs has been overwritten.
spoilt:{[output;target] e:.kiln.Exp output;if[me;.kiln.mul(e;2;::)];.kiln.mean e}
.check.fails["fit[t;enlist[`loss]!enlist spoilt]";"*inplace*"]
.check.true"same weights m"
logged:$[writesLogs;enlist[`tensorboard]!enlist`$":log",string me;()!()]
.check.match["count fit[t;logged,enlist[`quiet]!enlist 0b]";4]
"""

RESUMING = r"""
.kiln.join[];
layers:((`linear;0N;8);(`batchnorm1d;8);(`drop;.2);(`linear;8;1))
fitted:{[more]
  m:model[me;layers;`mse;(`adam;.01)];
  history:.kiln.fit[m;t;quiet,(`x`y`epochs`validate!(`a`s;`y;5;.2)),more];
  figures[history],weights m}
resuming:`checkpoint`resume!(`$":rank",string me;1b)
"""


class Training(ranks.Case):
    def test_two_ranks_match_one_process(self):
        self.run_ranks(COMMON + MATCHES)

    def test_two_ranks_match_pytorch(self):
        """With several buckets, a frozen weight, and a parameter that gets no gradient."""
        torch.manual_seed(1)
        sizes = ((2, 1100), (1100, 1100), (1100, 1))
        net = torch.nn.Sequential(*(torch.nn.Linear(*pair) for pair in sizes))
        net[0].weight.requires_grad_(False)
        x, y = torch.arange(14.0).view(7, 2) / 14, torch.arange(7.0).view(7, 1) / 7
        optimizer = torch.optim.SGD(net.parameters(), 0.001, weight_decay=0.5)
        for inputs, targets in zip(x.split(3), y.split(3), strict=True):
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(net(inputs), targets).backward()
            optimizer.step()
        expected = " ".join(f"{value:.9f}" for value in net(x).flatten().tolist())
        self.run_ranks(
            COMMON
            + rf"""
.kiln.join[];
.kiln.seed 1+me
net:.kiln.module .kiln.seq(`sequential;(`linear;2;1100);(`linear;1100;1100);(`linear;1100;1))
.kiln.freeze(net;`0.weight)
unused:.kiln.tensor(1 2e;`grad)
optimizer:.kiln.opt(`sgd;net;`lr`decay!.001 .5)
.kiln.opt(optimizer;0;unused)
m:.kiln.model(net;.kiln.loss`mse;optimizer)
.kiln.train(m;`batchsize;3)
x:"e"$7 2#til[14]%14
.kiln.run(m;x;"e"$7 1#til[7]%7)
.check.true"near[raze .kiln.evaluate(net;x);{expected}]"
.check.match[".kiln.tensor unused";1 2e]
"""
        )

    def test_chunks(self):
        self.run_ranks(COMMON + CHUNKS, size=3)

    def test_failures_reach_every_rank_and_only_the_first_reports(self):
        first, second = self.run_ranks(f"{COMMON}writesLogs:{harness.WRITES_LOGS:d}b{FAILURES}")
        self.assertIn("a s -> y", first)
        self.assertEqual(len(second.splitlines()), 1, second)
        logs = [path.name for path in self.folder.glob("log*")]
        self.assertEqual(logs, ["log0"] if harness.WRITES_LOGS else [])

    def test_a_job_resumes_after_a_rank_is_killed(self):
        survivor, victim = self.start(
            COMMON
            + RESUMING
            + r"""
kill:enlist[`callback]!enlist{if[me&3=x`epoch;system"kill -9 ",string .z.i]}
.check.fails["fitted resuming,kill";"*lost contact*"]
"""
        )
        self.finish([survivor])
        self.assertEqual(victim.wait(), -signal.SIGKILL)
        self.run_ranks(
            COMMON
            + RESUMING
            + r"""
seen:()
.check.true"fitted[()!()]~fitted resuming,enlist[`callback]!enlist{seen,:x`epoch}"
.check.match["seen";3 4 5]
"""
        )
        self.assertEqual([path.name for path in self.folder.glob("rank*")], ["rank0"])

    def test_torchrun_restarts_a_job_from_its_checkpoint(self):
        code = r"""
seen:()
doomed:me&0="J"$getenv`TORCHELASTIC_RESTART_COUNT
watch:{[row] seen,:row`epoch;if[doomed&3=row`epoch;system"kill -9 ",string .z.i]}
fitted resuming,enlist[`callback]!enlist watch;
.check.match["seen";3 4 5]
"""
        output = self.torchrun(COMMON + RESUMING + code, "--max-restarts", "1")
        self.assertEqual(output.count("1 passed, 0 failed"), 2, output)


if __name__ == "__main__":
    harness.main()
