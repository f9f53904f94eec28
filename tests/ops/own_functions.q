/ Kiln's own math functions, on values worked out by hand. test_own_functions.py compares with PyTorch.
\l helpers/check.q
\l kiln.q

.check.match[".kiln.sub(5 7f;1 2f;2)";3 3f]
.check.close[".kiln.silu 0 1 -2f";{x%1+exp neg x}0 1 -2f]
/ The normal distribution has 0.841344746 below 1.
.check.close[".kiln.gelu 0 1 -1f";0 .841344746 -.158655254]
.check.match[".kiln.nantonum(1 0n 0w -0w;0;9;-9)";1 0 9 -9f]
.check.match[".kiln.gather((1 2 3f;4 5 6f);1;(2 0;1 1))";(3 1f;5 5f)]
.check.match[".kiln.cummax 1 3 2 4f";(1 3 3 4f;0 1 1 3)]
.check.match[".kiln.cummin 3 1 2 0f";(3 1 1 0f;0 1 1 3)]
.check.close[".kiln.Cov(1 2 3f;6 4 2f)";(1 -2f;-2 4f)]

.check.done[]
