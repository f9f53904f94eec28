/ What PyTorch 2.11.0 did with these names. Written by helpers/names/record.py.
\l helpers/names/checks.q
refuses".kiln.add(t[2 2;`b`];t[2 2;`c`b])"
refuses".kiln.add(t[2 2;`a`b];t[2 2;`c`])"
gives[".kiln.add(t[2 2 2;``a`];t[2;`c])";``a`c]
refuses".kiln.add(t[2 2;`c`d];t[2 2 2;``a`])"
refuses".kiln.add(t[2 2 2;``d`a];t[2 2;`c`])"
refuses".kiln.add(t[2 2;`b`a];t[2 2 2;`d``c])"
gives[".kiln.add(t[2 2;`b`c];t[2 2;``c])";`b`c]
gives[".kiln.add(t[2;`];t[2 2 2;`d``c])";`d``c]
refuses".kiln.add(t[2 2;`a`];t[2 2 2;`a`d`])"
gives[".kiln.add(t[2;`c];t[2;`])";`c]
gives[".kiln.add(t[2;`c];t[2 2;``])";``c]
refuses".kiln.add(t[2 2;`c`b];t[2;`a])"
refuses".kiln.add(t[2 2 2;`a`d`];t[2 2 2;`a`c`])"
gives[".kiln.add(t[2 2 2;`b``c];t[2 2;`a`c])";`b`a`c]
gives[".kiln.add(t[2;`a];t[2;`])";`a]
gives[".kiln.add(t[2;`];t[2 2 2;`d`a`b])";`d`a`b]
gives[".kiln.add(t[2;`];t[2 2 2;```])";```]
gives[".kiln.add(t[2;`d];t[2 2 2;```d])";```d]
refuses".kiln.add(t[2 2 2;`b`c`a];t[2 2;`b`d])"
refuses".kiln.add(t[2 2 2;`d`a`];t[2 2;`c`])"
gives[".kiln.add(t[2 2;`c`d];t[2 2;``])";`c`d]
gives[".kiln.add(t[2;`d];t[2 2;``d])";``d]
gives[".kiln.add(t[2;`a];t[2;`a])";`a]
gives[".kiln.add(t[2 2;``];t[2;`d])";``d]
gives[".kiln.add(t[2;`];t[2 2 2;`d``])";`d``]
refuses".kiln.add(t[2;`d];t[2;`c])"
gives[".kiln.add(t[2 2 2;``b`];t[2 2;``])";``b`]
gives[".kiln.add(t[2 2 2;```];t[2 2 2;``b`])";``b`]
refuses".kiln.add(t[2 2 2;``d`];t[2 2 2;`b`c`])"
gives[".kiln.add(t[2 2;`a`b];t[2;`])";`a`b]
refuses".kiln.add(t[2 2 2;`b``c];t[2;`d])"
refuses".kiln.add(t[2 2;``a];t[2 2;`d`b])"
gives[".kiln.add(t[2 2 2;```d];t[2;`])";```d]
refuses".kiln.add(t[2 2;`c`a];t[2;`c])"
gives[".kiln.add(t[2 2;`d`];t[2;`b])";`d`b]
refuses".kiln.add(t[2 2 2;`b`d`a];t[2;`c])"
refuses".kiln.add(t[2 2 2;``b`d];t[2;`a])"
gives[".kiln.add(t[2 2 2;``c`a];t[2;`])";``c`a]
refuses".kiln.add(t[2 2;`a`c];t[2 2;`d`a])"
refuses".kiln.add(t[2 2 2;`d`c`];t[2 2 2;`a`b`d])"
gives[".kiln.add(t[2 2;`d`];t[2;`c])";`d`c]
gives[".kiln.lt(t[2;`d];t[2 2;``])";``d]
gives[".kiln.lt(t[2;`d];t[2 2;`b`d])";`b`d]
refuses".kiln.lt(t[2 2 2;`c`b`];t[2 2;`d`c])"
gives[".kiln.lt(t[2 2;``];t[2 2;``a])";``a]
gives[".kiln.lt(t[2 2 2;``b`c];t[2 2;``])";``b`c]
gives[".kiln.lt(t[2 2;`b`];t[2 2;``c])";`b`c]
gives[".kiln.lt(t[2 2 2;``d`];t[2;`b])";``d`b]
gives[".kiln.lt(t[2 2 2;`b`a`];t[2;`])";`b`a`]
gives[".kiln.lt(t[2 2 2;``d`c];t[2 2 2;```])";``d`c]
refuses".kiln.lt(t[2 2 2;`d``a];t[2 2;`d`])"
gives[".kiln.lt(t[2;`b];t[2 2;`d`])";`d`b]
gives[".kiln.lt(t[2;`a];t[2 2;``a])";``a]
refuses".kiln.lt(t[2;`d];t[2 2 2;```a])"
gives[".kiln.lt(t[2;`];t[2;`])";`]
gives[".kiln.addcmul(t[2 2 2;`a`c`];t[2 2 2;`a`c`];t[2;`b])";`a`c`b]
refuses".kiln.addcmul(t[2 2 2;`a``];t[2;`a];t[2 2;`d`])"
gives[".kiln.addcmul(t[2 2;`c`];t[2;`a];t[2;`])";`c`a]
refuses".kiln.addcmul(t[2 2 2;`c``a];t[2;`b];t[2 2 2;```a])"
refuses".kiln.addcmul(t[2;`c];t[2 2 2;``a`b];t[2 2;`a`b])"
refuses".kiln.addcmul(t[2;`];t[2 2 2;`a``b];t[2;`d])"
refuses".kiln.addcmul(t[2 2;`b`];t[2 2;`a`d];t[2 2 2;```d])"
refuses".kiln.addcmul(t[2 2 2;`b`d`];t[2;`];t[2;`d])"
gives[".kiln.addcmul(t[2;`];t[2 2;``];t[2 2;`a`b])";`a`b]
refuses".kiln.addcmul(t[2 2;`c`d];t[2 2 2;``b`];t[2 2;``a])"
refuses".kiln.addcmul(t[2 2 2;``b`];t[2 2;``];t[2 2 2;``c`b])"
refuses".kiln.addcmul(t[2 2 2;```b];t[2 2;`a`];t[2 2 2;```c])"
refuses".kiln.addcmul(t[2;`];t[2;`b];t[2 2;`a`c])"
refuses".kiln.addcmul(t[2;`];t[2 2 2;`b``c];t[2 2;`b`c])"
gives[".kiln.Exp(t[2 2;`d`a])";`d`a]
gives[".kiln.Exp(t[2 2;`b`d])";`b`d]
gives[".kiln.Exp(t[2 2 2;```a])";```a]
gives[".kiln.Exp(t[2 2 2;``c`])";``c`]
gives[".kiln.Exp(t[2 2;`c`])";`c`]
gives[".kiln.Exp(t[2 2;`c`a])";`c`a]
gives[".kiln.Exp(t[2 2 2;`d`b`])";`d`b`]
gives[".kiln.Exp(t[2;`c])";`c]
gives[".kiln.Exp(t[2;`])";`]
gives[".kiln.Exp(t[2;`a])";`a]
gives[".kiln.Exp(t[2;`b])";`b]
gives[".kiln.Exp(t[2 2;``])";``]
gives[".kiln.Exp(t[2 2 2;`b`a`c])";`b`a`c]
gives[".kiln.relu(t[2 2;``c])";``c]
gives[".kiln.relu(t[2;`d])";`d]
gives[".kiln.relu(t[2 2 2;`c``d])";`c``d]
gives[".kiln.relu(t[2 2;``a])";``a]
gives[".kiln.relu(t[2 2 2;```d])";```d]
gives[".kiln.relu(t[2;`a])";`a]
gives[".kiln.relu(t[2 2 2;``b`a])";``b`a]
gives[".kiln.relu(t[2 2;`b`])";`b`]
gives[".kiln.relu(t[2;`])";`]
gives[".kiln.relu(t[2 2;`d`a])";`d`a]
gives["{.kiln.mul(x;t[2;`d];::);x}t[2 2 2;`b`c`d]";`b`c`d]
refuses"{.kiln.mul(x;t[2 2;``c];::);x}t[2 2 2;`d``a]"
gives["{.kiln.mul(x;t[2;`];::);x}t[2 2 2;```b]";```b]
refuses"{.kiln.mul(x;t[2;`d];::);x}t[2 2 2;``d`a]"
refuses"{.kiln.mul(x;t[2;`b];::);x}t[2 2 2;`c`d`a]"
refuses"{.kiln.mul(x;t[2 2 2;`d`b`c];::);x}t[2 2 2;`b``]"
refuses"{.kiln.mul(x;t[2 2;`a`d];::);x}t[2 2 2;`c`a`]"
gives["{.kiln.mul(x;t[2;`];::);x}t[2 2 2;`d``c]";`d``c]
gives["{.kiln.mul(x;t[2 2 2;```];::);x}t[2 2 2;``b`a]";``b`a]
gives["{.kiln.mul(x;t[2 2 2;```];::);x}t[2 2 2;`b`a`]";`b`a`]
refuses"{.kiln.mul(x;t[2 2;`c`b];::);x}t[2 2 2;`a``]"
refuses"{.kiln.mul(x;t[2;`b];::);x}t[2 2 2;`b``d]"
gives["{.kiln.mul(x;t[2 2 2;```a];::);x}t[2 2 2;``b`a]";``b`a]
gives["{.kiln.add(t[2 2;`d`];t[2 2;``];x);x}t[2 2;``]";`d`]
refuses"{.kiln.add(t[2 2;``a];t[2 2;``c];x);x}t[2 2;``]"
gives["{.kiln.add(t[2 2;``];t[2 2;``];x);x}t[2 2;``]";``]
gives["{.kiln.add(t[2 2;`d`];t[2 2;`d`];x);x}t[2 2;``]";`d`]
refuses"{.kiln.add(t[2 2;`d`];t[2 2;`c`];x);x}t[2 2;``]"
gives["{.kiln.add(t[2 2;``];t[2 2;`b`];x);x}t[2 2;``]";`b`]
refuses"{.kiln.add(t[2 2;`b`a];t[2 2;`d`a];x);x}t[2 2;``]"
gives["{.kiln.add(t[2 2;``];t[2 2;``a];x);x}t[2 2;``]";``a]
refuses"{.kiln.add(t[2 2;`a`b];t[2 2;`c`d];x);x}t[2 2;``]"
refuses"{.kiln.add(t[2 2;`a`];t[2 2;`c`];x);x}t[2 2;``]"
refuses"{.kiln.add(t[2 2;``c];t[2 2;`c`a];x);x}t[2 2;``]"
gives["{.kiln.add(t[2 2;``b];t[2 2;``];x);x}t[2 2;``]";``b]
gives["{.kiln.add(t[2 2;``a];t[2 2;`c`];x);x}t[2 2;``]";`c`a]
gives["{.kiln.add(t[2 2;``];t[2 2;`b`d];x);x}t[2 2;``]";`b`d]
gives["{.kiln.mm(t[2 2;``];t[2 2;`c`];x);x}t[2 2;``]";``]
gives["{.kiln.mm(t[2 2;`b`];t[2 2;`d`];x);x}t[2 2;``]";`b`]
gives["{.kiln.mm(t[2 2;``b];t[2 2;`a`c];x);x}t[2 2;``]";``c]
gives["{.kiln.mm(t[2 2;`b`d];t[2 2;``c];x);x}t[2 2;``]";`b`c]
gives["{.kiln.mm(t[2 2;`b`a];t[2 2;`d`a];x);x}t[2 2;``]";`b`a]
gives["{.kiln.mm(t[2 2;``];t[2 2;`b`d];x);x}t[2 2;``]";``d]
gives["{.kiln.mm(t[2 2;`a`d];t[2 2;`c`];x);x}t[2 2;``]";`a`]
gives["{.kiln.mm(t[2 2;``b];t[2 2;`d`a];x);x}t[2 2;``]";``a]
gives["{.kiln.mm(t[2 2;`b`];t[2 2;`b`];x);x}t[2 2;``]";`b`]
gives["{.kiln.mm(t[2 2;``];t[2 2;`a`];x);x}t[2 2;``]";``]
gives["{.kiln.mm(t[2 2;`d`];t[2 2;`d`b];x);x}t[2 2;``]";`d`b]
gives["{.kiln.mm(t[2 2;`b`];t[2 2;``];x);x}t[2 2;``]";`b`]
gives["{.kiln.mm(t[2 2;`b`a];t[2 2;`c`];x);x}t[2 2;``]";`b`]
gives["{.kiln.mm(t[2 2;`a`b];t[2 2;``b];x);x}t[2 2;``]";`a`b]
gives[".kiln.Sum(t[2 2;`a`];(1;`a);1b)";`a`]
gives[".kiln.Sum(t[2 2;`d`a];(`a);0b)";`d]
gives[".kiln.Sum(t[2 2 2;``d`b];(`b);0b)";``d]
gives[".kiln.Sum(t[2 2 2;`d``];(2;`d);1b)";`d``]
gives[".kiln.Sum(t[2 2 2;`a`d`];(`a);1b)";`a`d`]
gives[".kiln.Sum(t[2 2 2;``c`];(0);1b)";``c`]
gives[".kiln.Sum(t[2 2 2;`a`c`];(2);1b)";`a`c`]
gives[".kiln.Sum(t[2 2 2 2;`c`b`d`a];(`a;`b);0b)";`c`d]
gives[".kiln.Sum(t[2 2;``];(1);1b)";``]
gives[".kiln.Sum(t[2 2 2;``c`d];(`c;`d);0b)";`]
gives[".kiln.Sum(t[2 2;`d`c];(`c;`d);1b)";`d`c]
gives[".kiln.Sum(t[2 2;`d`b];(`d);1b)";`d`b]
gives[".kiln.Sum(t[2 2 2;`b``c];(`c);0b)";`b`]
gives[".kiln.Sum(t[2 2 2 2;`a```c];(2);0b)";`a``c]
gives[".kiln.mean(t[2 2 2 2;`a`d``];(`d;`a);1b)";`a`d``]
gives[".kiln.mean(t[2 2 2 2;``b`d`];(`b;0);0b)";`d`]
gives[".kiln.mean(t[2 2 2;```b];(`b);0b)";``]
gives[".kiln.mean(t[2 2 2;```d];(0);1b)";```d]
gives[".kiln.mean(t[2 2 2 2;````];(0;1);0b)";``]
gives[".kiln.mean(t[2 2;``b];(`b);0b)";`]
gives[".kiln.mean(t[2 2;`b`];(`b;1);0b)";0#`]
gives[".kiln.mean(t[2 2 2;`c`b`a];(`c;`a);1b)";`c`b`a]
gives[".kiln.mean(t[2 2;``c];(0;`c);1b)";``c]
gives[".kiln.mean(t[2 2 2 2;`d```a];(`d);1b)";`d```a]
gives[".kiln.mean(t[2 2 2 2;````];(1;3);0b)";``]
gives[".kiln.mean(t[2 2 2;`c`b`];(`c);1b)";`c`b`]
gives[".kiln.mean(t[2 2;`a`b];(`b);0b)";`a]
gives[".kiln.mean(t[2 2;`d`a];(`a;`d);1b)";`d`a]
gives[".kiln.std(t[2 2;``c];(0);1b;0b)";`c]
gives[".kiln.std(t[2 2;``a];(`a);1b;0b)";`]
gives[".kiln.std(t[2 2;`b`d];(`b;`d);1b;1b)";`b`d]
gives[".kiln.std(t[2 2 2 2;``d``];(2;0);1b;1b)";``d``]
gives[".kiln.std(t[2 2 2;`a`c`];(`a);1b;0b)";`c`]
gives[".kiln.std(t[2 2 2;`a`c`d];(`a);1b;0b)";`c`d]
gives[".kiln.std(t[2 2 2;`c`d`];(2);1b;1b)";`c`d`]
gives[".kiln.std(t[2 2;`b`a];(`a);1b;0b)";`b]
gives[".kiln.std(t[2 2;`c`];(1;`c);1b;1b)";`c`]
gives[".kiln.std(t[2 2;`c`d];(`d);1b;0b)";`c]
gives[".kiln.std(t[2 2 2 2;`b`c`a`d];(`a);1b;1b)";`b`c`a`d]
gives[".kiln.std(t[2 2 2;`d``a];(1;`d);1b;1b)";`d``a]
gives[".kiln.std(t[2 2 2;`a`b`d];(`b);1b;1b)";`a`b`d]
gives[".kiln.logsumexp(t[2 2;`a`];(`a;1);1b)";`a`]
gives[".kiln.logsumexp(t[2 2 2;`d``];(`d);1b)";`d``]
gives[".kiln.logsumexp(t[2 2 2 2;`d`b``];(3;`d);1b)";`d`b``]
gives[".kiln.logsumexp(t[2 2;`d`a];(`a;`d);1b)";`d`a]
gives[".kiln.logsumexp(t[2 2 2;``c`];(`c;0);1b)";``c`]
gives[".kiln.logsumexp(t[2 2;`c`d];(`c);1b)";`c`d]
gives[".kiln.logsumexp(t[2 2;``];(0);0b)";`]
gives[".kiln.logsumexp(t[2 2 2;``d`];(0;`d);1b)";``d`]
gives[".kiln.logsumexp(t[2 2;`b`];(`b;1);1b)";`b`]
gives[".kiln.logsumexp(t[2 2 2;`b``a];(`a;1);0b)";`b]
gives[".kiln.logsumexp(t[2 2 2 2;```a`d];(`a);0b)";```d]
gives[".kiln.logsumexp(t[2 2 2 2;`a```c];(1;2);0b)";`a`c]
gives[".kiln.logsumexp(t[2 2 2 2;`d`a``];(`d;2);0b)";`a`]
gives[".kiln.logsumexp(t[2 2 2 2;```c`];(1;3);0b)";``c]
gives[".kiln.prod(t[2 2 2 2;`d`c``];(3);1b)";`d`c``]
gives[".kiln.prod(t[2 2;`c`];(`c);0b)";`]
gives[".kiln.prod(t[2 2;`c`];(1);0b)";`c]
gives[".kiln.prod(t[2 2 2;`b`d`a];(`d);0b)";`b`a]
gives[".kiln.prod(t[2 2 2 2;`b```c];(1);0b)";`b``c]
gives[".kiln.prod(t[2 2 2 2;``c`b`d];(`c);0b)";``b`d]
gives[".kiln.prod(t[2 2 2;`c``d];(`c);0b)";``d]
gives[".kiln.prod(t[2 2 2 2;`d``c`];(`c);1b)";`d``c`]
gives[".kiln.prod(t[2 2 2;``c`b];(0);0b)";`c`b]
gives[".kiln.prod(t[2 2 2;`c`d`];(`c);1b)";`c`d`]
gives[".kiln.prod(t[2 2;`b`d];(`d);0b)";`b]
gives[".kiln.prod(t[2 2 2;`b`a`c];(`a);1b)";`b`a`c]
gives[".kiln.prod(t[2 2;`b`];(1);1b)";`b`]
gives[".kiln.prod(t[2 2 2;`d``c];(1);1b)";`d``c]
gives["leading .kiln.Max(t[2 2 2 2;``c`d`a];(`d);0b)";``c`a]
gives["leading .kiln.Max(t[2 2 2;`b`c`];(`b);1b)";`b`c`]
gives["leading .kiln.Max(t[2 2 2;`a``];(`a);0b)";``]
gives["leading .kiln.Max(t[2 2 2 2;`c`b``a];(`c);1b)";`c`b``a]
gives["leading .kiln.Max(t[2 2;`d`a];(`a);0b)";`d]
gives["leading .kiln.Max(t[2 2 2 2;``b`a`c];(0);1b)";``b`a`c]
gives["leading .kiln.Max(t[2 2;`b`d];(`b);0b)";`d]
gives["leading .kiln.Max(t[2 2 2 2;`a`c``];(`c);0b)";`a``]
gives["leading .kiln.Max(t[2 2;`c`b];(`c);0b)";`b]
gives["leading .kiln.Max(t[2 2 2;`c``];(2);0b)";`c`]
gives["leading .kiln.Max(t[2 2 2 2;`c``a`];(1);0b)";`c`a`]
gives["leading .kiln.Max(t[2 2 2;`c``b];(`b);1b)";`c``b]
gives["leading .kiln.Max(t[2 2 2;`d``b];(`b);1b)";`d``b]
gives["leading .kiln.Max(t[2 2;`c`a];(`c);0b)";`a]
gives["leading .kiln.median(t[2 2;``b];(`b);0b)";`]
gives["leading .kiln.median(t[2 2 2;`b`c`a];(`a);1b)";`b`c`a]
gives["leading .kiln.median(t[2 2 2;```d];(0);1b)";```d]
gives["leading .kiln.median(t[2 2 2 2;```b`d];(0);0b)";``b`d]
gives["leading .kiln.median(t[2 2 2;``c`d];(0);1b)";``c`d]
gives["leading .kiln.median(t[2 2;`b`];(1);1b)";`b`]
gives["leading .kiln.median(t[2 2 2 2;``a``];(0);1b)";``a``]
gives["leading .kiln.median(t[2 2;`b`c];(`b);1b)";`b`c]
gives["leading .kiln.median(t[2 2 2 2;```c`b];(`c);1b)";```c`b]
gives["leading .kiln.median(t[2 2 2 2;``b``];(2);0b)";``b`]
gives["leading .kiln.median(t[2 2;`b`a];(`b);0b)";`a]
gives["leading .kiln.median(t[2 2 2 2;````];(1);0b)";```]
gives["leading .kiln.median(t[2 2 2 2;`a``b`d];(`d);1b)";`a``b`d]
gives["leading .kiln.median(t[2 2;`d`a];(`a);1b)";`d`a]
gives[".kiln.expand(t[2;`a];2 2 2 2)";````a]
gives[".kiln.expand(t[2;`];2 2 2 2)";````]
gives[".kiln.expand(t[2 2;`b`a];2 2 2 2)";```b`a]
gives[".kiln.expand(t[2 2 2;``b`c];2 2 2 2)";```b`c]
gives[".kiln.expand(t[2 2 2;``d`b];2 2 2 2)";```d`b]
gives[".kiln.expand(t[2 2 2;```];2 2 2 2)";````]
gives[".kiln.expand(t[2;`c];2 2 2 2)";````c]
gives[".kiln.expand(t[2 2 2;```d];2 2 2 2)";````d]
gives[".kiln.expand(t[2 2;``b];2 2 2 2)";````b]
gives[".kiln.expand(t[2 2;`c`d];2 2 2 2)";```c`d]
gives[".kiln.expand(t[2 2;`d`];2 2 2 2)";```d`]
gives[".kiln.cat((t[2 2;``a];t[2 2;`c`]);1)";`c`a]
gives[".kiln.cat((t[2 2;`c`b];t[2 2;``]);1)";`c`b]
refuses".kiln.cat((t[2 2;`b`c];t[2 2;`d`a]);1)"
refuses".kiln.cat((t[2 2;``b];t[2 2;`b`]);1)"
refuses".kiln.cat((t[2 2;``b];t[2 2;``d]);1)"
gives[".kiln.cat((t[2 2;`c`];t[2 2;`c`a]);1)";`c`a]
refuses".kiln.cat((t[2 2;`c`];t[2 2;`b`]);1)"
refuses".kiln.cat((t[2 2;`a`];t[2 2;`c`a]);1)"
refuses".kiln.cat((t[2 2;`b`d];t[2 2;``c]);1)"
gives[".kiln.cat((t[2 2;``];t[2 2;`d`b]);1)";`d`b]
gives[".kiln.cat((t[2 2;``b];t[2 2;`d`b]);1)";`d`b]
refuses".kiln.cat((t[2 2;`b`];t[2 2;`d`b]);1)"
refuses".kiln.cat((t[2 2;`a`b];t[2 2;`b`]);1)"
gives[".kiln.squeeze(t[1 1 2 1;`a`b`d`c];`a)";`b`d`c]
gives[".kiln.squeeze(t[1 2 2 2;``a`c`b];0)";`a`c`b]
gives[".kiln.squeeze(t[2 1 1 2;`a```];1)";`a``]
gives[".kiln.squeeze t[1 1 1 2;````]";`]
gives[".kiln.squeeze(t[2 1 2 2;`a`d``b];`d)";`a``b]
gives[".kiln.squeeze t[2 2 2 2;`c`a``b]";`c`a``b]
gives[".kiln.squeeze(t[1 1 1 1;`b``d`];`b)";``d`]
gives[".kiln.squeeze t[1 2 2 2;`b```]";```]
gives[".kiln.squeeze(t[2 2 1 1;`b`a`c`d];`c)";`b`a`d]
gives[".kiln.squeeze(t[1 2 1 2;``c``];0)";`c``]
gives[".kiln.squeeze(t[1 2 1 2;`b`a``c];`b)";`a``c]
gives[".kiln.squeeze t[2 2 1 2;`b``d`c]";`b``c]
gives[".kiln.squeeze t[2 1 2 1;`b`a``]";`b`]
gives[".kiln.squeeze t[2 1 1 2;`b`c``a]";`b`a]
refuses".kiln.align(t[2;`];`b`c`a)"
refuses".kiln.align(t[2;`];`d`c`a`b)"
refuses".kiln.align(t[2 2;`a`];`b`a`d)"
refuses".kiln.align(t[2 2;`a`];`d`b`c)"
refuses".kiln.align(t[2;`];`d`a`b`c)"
refuses".kiln.align(t[2;`];`b`c`d`a)"
gives[".kiln.align(t[2 2;`b`c];`a`b`c)";`a`b`c]
refuses".kiln.align(t[2 2;``d];`c`b`d`a)"
gives[".kiln.align(t[2 2;`d`a];`d`b`a)";`d`b`a]
refuses".kiln.align(t[2 2;``a];`b`d`c)"
refuses".kiln.align(t[2;`];`d`b`c`a)"
gives[".kiln.align(t[2 2;`c`a];`b`d`a`c)";`b`d`a`c]
refuses".kiln.align(t[2 2;`a`b];`d`a`c)"
refuses".kiln.align(t[2 2;``a];`c`a`d)"
gives[".kiln.transpose(t[2 2;`d`a];`d;`a)";`a`d]
gives[".kiln.transpose(t[2 2;``b];0;`b)";`b`]
gives[".kiln.transpose(t[2 2;``];1;0)";``]
gives[".kiln.transpose(t[2 2;`b`];`b;1)";``b]
gives[".kiln.transpose(t[2 2;`b`];1;`b)";``b]
gives[".kiln.transpose(t[2 2 2;``c`a];0;`c)";`c``a]
gives[".kiln.transpose(t[2 2 2 2;``a``d];0;`a)";`a```d]
gives[".kiln.transpose(t[2 2;`d`];`d;1)";``d]
gives[".kiln.transpose(t[2 2;`c`d];`d;`c)";`d`c]
gives[".kiln.transpose(t[2 2 2;`c``d];1;`c)";``c`d]
gives[".kiln.transpose(t[2 2 2 2;`c`a``b];2;`a)";`c``a`b]
gives[".kiln.transpose(t[2 2;`a`];1;`a)";``a]
gives[".kiln.transpose(t[2 2 2;`b`d`];2;`d)";`b``d]
gives[".kiln.transpose(t[2 2 2;``b`];`b;2)";```b]
gives[".kiln.diagonal(t[2 2 2;```b];0;1;`b)";``]
gives[".kiln.diagonal(t[2 2 2 2;`d```a];0;`d;`a)";```]
gives[".kiln.diagonal(t[2 2;`a`];0;1;`a)";`]
gives[".kiln.diagonal(t[2 2 2;`b`d`];0;`d;2)";`b`]
gives[".kiln.diagonal(t[2 2;``b];0;0;`b)";`]
gives[".kiln.diagonal(t[2 2 2 2;`c``d`a];0;1;`d)";`c`a`]
gives[".kiln.diagonal(t[2 2 2 2;`b`d`c`];0;3;`b)";`d`c`]
gives[".kiln.diagonal(t[2 2;`b`c];0;`c;`b)";`]
gives[".kiln.diagonal(t[2 2;``];0;0;1)";`]
gives[".kiln.diagonal(t[2 2 2;`d`c`];0;2;`d)";`c`]
gives[".kiln.diagonal(t[2 2 2 2;```a`c];0;`a;`c)";```]
gives[".kiln.diagonal(t[2 2 2;`a`b`];0;`a;2)";`b`]
gives[".kiln.diagonal(t[2 2;``b];0;`b;0)";`]
gives[".kiln.diagonal(t[2 2 2;`d``];0;1;`d)";``]
gives[".kiln.dot(t[2;`b];t[2;`c])";0#`]
gives[".kiln.dot(t[2;`d];t[2;`d])";0#`]
gives[".kiln.dot(t[2;`c];t[2;`a])";0#`]
gives[".kiln.dot(t[2;`c];t[2;`])";0#`]
gives[".kiln.dot(t[2;`];t[2;`b])";0#`]
gives[".kiln.dot(t[2;`a];t[2;`d])";0#`]
gives[".kiln.dot(t[2;`];t[2;`c])";0#`]
gives[".kiln.dot(t[2;`];t[2;`a])";0#`]
gives[".kiln.dot(t[2;`b];t[2;`d])";0#`]
gives[".kiln.dot(t[2;`];t[2;`])";0#`]
gives[".kiln.dot(t[2;`];t[2;`d])";0#`]
gives[".kiln.dot(t[2;`b];t[2;`])";0#`]
gives[".kiln.mv(t[2 2;`c`d];t[2;`])";`c]
gives[".kiln.mv(t[2 2;``d];t[2;`])";`]
gives[".kiln.mv(t[2 2;`d`a];t[2;`b])";`d]
gives[".kiln.mv(t[2 2;`a`c];t[2;`d])";`a]
gives[".kiln.mv(t[2 2;`a`c];t[2;`])";`a]
gives[".kiln.mv(t[2 2;``d];t[2;`a])";`]
gives[".kiln.mv(t[2 2;`a`];t[2;`])";`a]
gives[".kiln.mv(t[2 2;`c`];t[2;`c])";`c]
gives[".kiln.mv(t[2 2;`b`];t[2;`a])";`b]
gives[".kiln.mv(t[2 2;`a`d];t[2;`c])";`a]
gives[".kiln.mv(t[2 2;``b];t[2;`])";`]
gives[".kiln.mm(t[2 2;`a`d];t[2 2;``])";`a`]
refuses".kiln.mm(t[2 2;`a`];t[2 2;`d`a])"
gives[".kiln.mm(t[2 2;`a`b];t[2 2;`b`c])";`a`c]
gives[".kiln.mm(t[2 2;``];t[2 2;`a`])";``]
gives[".kiln.mm(t[2 2;``d];t[2 2;`a`])";``]
gives[".kiln.mm(t[2 2;``d];t[2 2;``d])";``d]
gives[".kiln.mm(t[2 2;`a`c];t[2 2;``d])";`a`d]
gives[".kiln.mm(t[2 2;`d`c];t[2 2;`a`c])";`d`c]
gives[".kiln.mm(t[2 2;`a`c];t[2 2;`c`b])";`a`b]
gives[".kiln.mm(t[2 2;`d`];t[2 2;`a`])";`d`]
gives[".kiln.mm(t[2 2;``d];t[2 2;`b`])";``]
gives[".kiln.mm(t[2 2;``a];t[2 2;``])";``]
gives[".kiln.mm(t[2 2;``a];t[2 2;``c])";``c]
gives[".kiln.mm(t[2 2;`b`a];t[2 2;`b`d])";`b`d]
gives[".kiln.bmm(t[2 2 2;``d`c];t[2 2 2;```])";``d`]
refuses".kiln.bmm(t[2 2 2;`a``];t[2 2 2;`c``])"
refuses".kiln.bmm(t[2 2 2;```c];t[2 2 2;`c`d`])"
refuses".kiln.bmm(t[2 2 2;`c`a`d];t[2 2 2;`d`b`])"
gives[".kiln.bmm(t[2 2 2;`c`b`];t[2 2 2;```])";`c`b`]
refuses".kiln.bmm(t[2 2 2;```d];t[2 2 2;`d`a`b])"
gives[".kiln.bmm(t[2 2 2;`d`b`a];t[2 2 2;``c`])";`d`b`]
gives[".kiln.bmm(t[2 2 2;```c];t[2 2 2;`d`b`])";`d``]
gives[".kiln.bmm(t[2 2 2;`a``c];t[2 2 2;```b])";`a``b]
refuses".kiln.bmm(t[2 2 2;`c`b`a];t[2 2 2;`a`b`])"
refuses".kiln.bmm(t[2 2 2;`a`d`c];t[2 2 2;`d`c`a])"
gives[".kiln.bmm(t[2 2 2;``b`];t[2 2 2;`d`c`])";`d`b`]
gives[".kiln.bmm(t[2 2 2;`a`b`d];t[2 2 2;```c])";`a`b`c]
refuses".kiln.bmm(t[2 2 2;`a``];t[2 2 2;`c``d])"
gives[".kiln.matmul(t[2 2 2;`c`a`];t[2;`])";`c`a]
gives[".kiln.matmul(t[2 2;`a`];t[2 2 2 2;``c`b`])";``c`a`]
gives[".kiln.matmul(t[2;`];t[2;`c])";0#`]
gives[".kiln.matmul(t[2 2 2;`a`d`];t[2 2 2 2;``a``])";``a`d`]
gives[".kiln.matmul(t[2 2 2 2;````b];t[2;`d])";```]
refuses".kiln.matmul(t[2 2;`c`];t[2 2 2 2;`c``d`])"
gives[".kiln.matmul(t[2 2 2;``a`d];t[2 2 2;``b`])";``a`]
gives[".kiln.matmul(t[2;`c];t[2 2 2;`c`d`b])";`c`b]
refuses".kiln.matmul(t[2 2 2 2;`b`d``c];t[2 2 2 2;`c```d])"
gives[".kiln.matmul(t[2 2 2 2;``d`a`c];t[2;`])";``d`a]
gives[".kiln.matmul(t[2;`c];t[2;`])";0#`]
gives[".kiln.matmul(t[2;`b];t[2 2 2 2;`b``a`d])";`b``d]
gives[".kiln.matmul(t[2 2;``d];t[2 2 2 2;```b`])";````]
gives[".kiln.matmul(t[2;`c];t[2 2 2 2;``d`b`c])";``d`c]
gives[".kiln.matmul(t[2 2;`c`];t[2 2;`c`])";`c`]
gives[".kiln.matmul(t[2;`c];t[2 2 2 2;``c``])";``c`]
gives[".kiln.matmul(t[2 2 2;```c];t[2 2;``a])";```a]
gives[".kiln.matmul(t[2;`d];t[2 2 2;``a`c])";``c]
gives[".kiln.matmul(t[2;`];t[2 2 2;``a`b])";``b]
gives[".kiln.matmul(t[2 2 2;``a`b];t[2 2 2 2;`b`c``])";`b`c`a`]
gives[".kiln.matmul(t[2 2;`d`b];t[2 2 2;```])";``d`]
gives[".kiln.matmul(t[2 2;``b];t[2;`d])";`]
gives[".kiln.matmul(t[2;`c];t[2 2 2;`b`c`a])";`b`a]
refuses".kiln.matmul(t[2 2 2 2;``d`b`a];t[2 2 2;`c``])"
gives[".kiln.matmul(t[2;`b];t[2;`a])";0#`]
refuses".kiln.matmul(t[2 2 2 2;`b`c`d`];t[2 2 2 2;`b```d])"
refuses".kiln.matmul(t[2 2 2 2;`a`b`c`d];t[2 2;`c`b])"
gives[".kiln.matmul(t[2 2 2 2;```a`];t[2 2 2;`b``c])";``b`a`c]
gives[".kiln.matmul(t[2 2 2;`c`d`];t[2 2 2;```a])";`c`d`a]
gives[".kiln.matmul(t[2 2;`c`d];t[2;`b])";`c]
refuses".kiln.matmul(t[2 2 2 2;``d``c];t[2 2 2;`c``d])"
gives[".kiln.matmul(t[2;`c];t[2 2 2 2;`c``a`b])";`c``b]
gives[".kiln.matmul(t[2 2 2;`d``];t[2 2;``c])";`d``c]
gives[".kiln.matmul(t[2 2;`c`b];t[2;`a])";`c]
gives[".kiln.matmul(t[2 2 2;```];t[2 2 2;``a`c])";```c]
gives[".kiln.matmul(t[2 2 2 2;`a``d`];t[2;`d])";`a``d]
gives[".kiln.matmul(t[2;`c];t[2;`d])";0#`]
gives[".kiln.matmul(t[2 2 2;`d`c`];t[2 2;``])";`d`c`]
gives[".kiln.matmul(t[2;`d];t[2 2 2;``c`b])";``b]
gives[".kiln.matmul(t[2 2;`c`];t[2 2 2;`a``])";`a`c`]
gives[".kiln.matmul(t[2 2;``];t[2 2;`a`b])";``b]
gives[".kiln.matmul(t[2 2 2;``d`c];t[2 2 2;```])";``d`]
refuses".kiln.matmul(t[2 2 2 2;```c`];t[2 2 2;`c`d`b])"
gives[".kiln.matmul(t[2 2;`d`a];t[2;`d])";`d]
gives[".kiln.matmul(t[2 2 2;`c`d`];t[2;`])";`c`d]
gives[".kiln.matmul(t[2 2;`d`c];t[2;`b])";`d]
gives[".kiln.matmul(t[2 2;``b];t[2;`c])";`]
refuses".kiln.matmul(t[2 2 2;``d`];t[2 2 2 2;`a`d`b`])"
gives[".kiln.matmul(t[2 2 2;``a`b];t[2 2 2;`c`b`])";`c`a`]
gives[".kiln.matmul(t[2 2;`b`];t[2;`c])";`b]
gives[".kiln.matmul(t[2 2;`d`b];t[2 2;`b`a])";`d`a]
gives[".kiln.matmul(t[2 2;``d];t[2;`a])";`]
gives[".kiln.matmul(t[2 2 2 2;`a`b`c`];t[2 2 2;`b`c`])";`a`b`c`]
gives[".kiln.matmul(t[2 2;`d`];t[2 2 2;`c`b`])";`c`d`]
refuses".kiln.matmul(t[2 2 2 2;``b``];t[2 2 2 2;``c`d`b])"
gives[".kiln.matmul(t[2 2;``];t[2 2;``])";``]
refuses".kiln.addmm(t[2 2;`b`];t[2 2;`c`];t[2 2;`b`])"
gives[".kiln.addmm(t[2;`];t[2 2;`c`];t[2 2;`c`b])";`c`b]
gives[".kiln.addmm(t[2 2;`d`b];t[2 2;``d];t[2 2;``b])";`d`b]
gives[".kiln.addmm(t[2;`c];t[2 2;``];t[2 2;``c])";``c]
refuses".kiln.addmm(t[2 2;`d`a];t[2 2;`a`d];t[2 2;`d`])"
gives[".kiln.addmm(t[2;`b];t[2 2;`d`];t[2 2;``b])";`d`b]
gives[".kiln.addmm(t[2;`];t[2 2;`a`];t[2 2;``])";`a`]
refuses".kiln.addmm(t[2 2;`a`d];t[2 2;`a`];t[2 2;`a`c])"
refuses".kiln.addmm(t[2 2;`d`b];t[2 2;``];t[2 2;``a])"
refuses".kiln.addmm(t[2;`c];t[2 2;`c`b];t[2 2;``c])"
gives[".kiln.addmm(t[2;`c];t[2 2;`a`d];t[2 2;``])";`a`c]
refuses".kiln.addmm(t[2;`b];t[2 2;``];t[2 2;`b`c])"
refuses".kiln.addmm(t[2;`d];t[2 2;`d`];t[2 2;`b`])"
gives[".kiln.addmm(t[2;`];t[2 2;`b`a];t[2 2;`d`c])";`b`c]
gives[".kiln.addmv(t[2;`];t[2 2;`d`];t[2;`b])";`d]
gives[".kiln.addmv(t[2;`];t[2 2;``d];t[2;`d])";`]
gives[".kiln.addmv(t[2;`c];t[2 2;``];t[2;`])";`c]
gives[".kiln.addmv(t[2;`c];t[2 2;`c`a];t[2;`])";`c]
gives[".kiln.addmv(t[2;`];t[2 2;``a];t[2;`a])";`]
refuses".kiln.addmv(t[2;`b];t[2 2;`a`d];t[2;`])"
gives[".kiln.addmv(t[2;`c];t[2 2;``c];t[2;`b])";`c]
gives[".kiln.addmv(t[2;`];t[2 2;`b`c];t[2;`d])";`b]
gives[".kiln.addmv(t[2;`d];t[2 2;``a];t[2;`b])";`d]
gives[".kiln.addmv(t[2;`];t[2 2;`a`];t[2;`])";`a]
gives[".kiln.addmv(t[2;`];t[2 2;`d`b];t[2;`d])";`d]
refuses".kiln.addmv(t[2;`c];t[2 2;`b`c];t[2;`])"
refuses".kiln.addmv(t[2;`a];t[2 2;`b`d];t[2;`])"
refuses".kiln.addmv(t[2;`b];t[2 2;`c`b];t[2;`c])"
refuses".kiln.baddbmm(t[2 2;`a`];t[2 2 2;`d``b];t[2 2 2;`a`c`d])"
refuses".kiln.baddbmm(t[2;`a];t[2 2 2;``d`];t[2 2 2;`a`d`b])"
refuses".kiln.baddbmm(t[2 2;``d];t[2 2 2;`a`c`];t[2 2 2;`c`b`])"
refuses".kiln.baddbmm(t[2;`];t[2 2 2;`d`b`];t[2 2 2;`b``d])"
gives[".kiln.baddbmm(t[2 2;`c`];t[2 2 2;`a`c`];t[2 2 2;```])";`a`c`]
refuses".kiln.baddbmm(t[2;`a];t[2 2 2;`b``];t[2 2 2;`d`c`b])"
gives[".kiln.baddbmm(t[2 2;`c`];t[2 2 2;`b``];t[2 2 2;``a`d])";`b`c`d]
refuses".kiln.baddbmm(t[2;`a];t[2 2 2;`c`a`];t[2 2 2;`d``])"
refuses".kiln.baddbmm(t[2;`d];t[2 2 2;`b``];t[2 2 2;`a`d`])"
refuses".kiln.baddbmm(t[2 2;`d`c];t[2 2 2;`c`b`];t[2 2 2;``a`])"
refuses".kiln.baddbmm(t[2 2 2;`b``a];t[2 2 2;``b`d];t[2 2 2;``b`d])"
refuses".kiln.baddbmm(t[2;`c];t[2 2 2;`c``a];t[2 2 2;`c`a`b])"
refuses".kiln.baddbmm(t[2 2 2;`a``];t[2 2 2;`b`a`d];t[2 2 2;`a`b`c])"
refuses".kiln.baddbmm(t[2 2 2;`a`d`];t[2 2 2;``b`d];t[2 2 2;``b`d])"
refuses".kiln.aten(`cdist;t[2 2 2;`c``];t[2 2 2;`a``])"
gives[".kiln.aten(`cdist;t[2 2;``b];t[2 2;`d`])";``d]
gives[".kiln.aten(`cdist;t[2 2 2;`c`a`];t[2 2;`b`])";`c`a`b]
refuses".kiln.aten(`cdist;t[2 2 2;`d``];t[2 2 2;`c`d`a])"
gives[".kiln.aten(`cdist;t[2 2;``];t[2 2 2;`d``a])";`d``]
refuses".kiln.aten(`cdist;t[2 2 2;`b`c`];t[2 2 2;`c`a`b])"
refuses".kiln.aten(`cdist;t[2 2 2;`a`b`c];t[2 2;`a`])"
gives[".kiln.aten(`cdist;t[2 2 2;``d`];t[2 2 2;``b`])";``d`b]
gives[".kiln.aten(`cdist;t[2 2 2;```b];t[2 2;``])";```]
gives[".kiln.aten(`cdist;t[2 2;``d];t[2 2;``d])";``]
refuses".kiln.aten(`cdist;t[2 2 2;`d`b`];t[2 2 2;`c``])"
gives[".kiln.aten(`cdist;t[2 2 2;```d];t[2 2;`b`d])";```b]
refuses".kiln.aten(`cdist;t[2 2 2;`b``c];t[2 2 2;`a`b`])"
refuses".kiln.aten(`cdist;t[2 2;`a`];t[2 2 2;`d`a`c])"
gives["{.kiln.aten(`addmm_;x;t[2 2;``];t[2 2;`a`]);x}t[2 2;`b`]";`b`]
refuses"{.kiln.aten(`addmm_;x;t[2 2;``c];t[2 2;``c]);x}t[2 2;`a`]"
refuses"{.kiln.aten(`addmm_;x;t[2 2;`c`];t[2 2;`d`c]);x}t[2 2;`b`d]"
gives["{.kiln.aten(`addmm_;x;t[2 2;`c`d];t[2 2;``]);x}t[2 2;``]";`c`]
refuses"{.kiln.aten(`addmm_;x;t[2 2;`b`d];t[2 2;`c`d]);x}t[2 2;`b`]"
refuses"{.kiln.aten(`addmm_;x;t[2 2;`a`d];t[2 2;`c`]);x}t[2 2;`c`]"
refuses"{.kiln.aten(`addmm_;x;t[2 2;`d`c];t[2 2;``d]);x}t[2 2;`d`c]"
refuses"{.kiln.aten(`addmm_;x;t[2 2;`c`d];t[2 2;`a`]);x}t[2 2;`a`c]"
refuses"{.kiln.aten(`addmm_;x;t[2 2;`a`d];t[2 2;`a`c]);x}t[2 2;``c]"
gives["{.kiln.aten(`addmm_;x;t[2 2;``a];t[2 2;`d`]);x}t[2 2;``]";``]
refuses"{.kiln.aten(`addmm_;x;t[2 2;`d`];t[2 2;`a`]);x}t[2 2;``b]"
refuses"{.kiln.aten(`addmm_;x;t[2 2;`d`a];t[2 2;`d`]);x}t[2 2;``d]"
refuses"{.kiln.aten(`addmm_;x;t[2 2;`a`];t[2 2;`c`d]);x}t[2 2;``d]"
refuses"{.kiln.aten(`addmm_;x;t[2 2;`a`b];t[2 2;``d]);x}t[2 2;`a`b]"
.check.done[]
