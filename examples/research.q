/ From trades and quotes to a walk-forward IC and a compiled plan.
/ The market is simulated, with a weak signal planted in the imbalance of the book.
/ Usage: kiln examples/research.q [-days 15] [-quotes 2000]
\l kiln.q
settings:.Q.def[`days`quotes!15 2000].Q.opt .z.x
system"S 1";

/ The market

normal:{[n] sqrt[-2*log 1-n?1f]*cos 2*acos[-1]*n?1f}
/ One symbol's quotes for one day. Imbalance moves the price, and more so when the spread is narrow.
quotesOf:{[n;date;name]
  book:([]time:date+0D09:30+asc n?0D06:30;sym:name;bsize:100*1+n?20;asize:100*1+n?20;spread:.01*1+n?3);
  book:update mid:100*exp 1e-4*sums normal[n]+0^prev .004*(bsize-asize)%spread*bsize+asize from book;
  select time,sym,bid:mid-spread%2,ask:mid+spread%2,bsize,asize from book}
dates:{x where 1<x mod 7}2024.01.01+til 7*settings[`days]div 5
quote:`time xasc raze quotesOf[settings`quotes]./:dates cross`AAPL`MSFT`NVDA
trade:select time:time+1,sym,size:100*1+count[i]?5,side:count[i]?`B`S,venue:count[i]?`N`Q`Z from quote where .5>count[i]?1f

/ Features from what was known at each trade, and the return until the symbol's next trade

trade:aj[`sym`time;trade;quote]
trade:update imbalance:(bsize-asize)%bsize+asize,spread:ask-bid,mid:.5*bid+ask,date:"d"$time from trade
trade:update flow:10 msum size*-1 1 side=`B,ret:-1+next[mid]%mid by sym,date from trade

/ Train on a week, test on the next, and move on

options:`x`y`by`time`quiet!(`imbalance`spread`flow`venue;`ret;`sym;`time;1b)
spans:`time`train`test`gap`icby`seed!(`time;7D;7D;0D00:05;`date;1)
result:.kiln.walk[.kiln.learn[;options];trade;spans]
show select fold,start,rows,ic,rankic from result`folds
.kiln.plot result;

/ The model to deploy

model:.kiln.learn[select from trade where date<last dates;options,`quiet`seed!(0b;1)]
today:select from trade where date=last dates
.kiln.plot .kiln.importance[model;today;`metric`repeats!(`ic;3)];
plan:.kiln.compile[model;::]
start:.z.p
scores:.kiln.score[plan]each today
-1"a tick takes ",.Q.f[1;1e-3*("j"$.z.p-start)%count today]," microseconds";
-1"the plan is within ",string[max abs scores-.kiln.predict[model;today]]," of predict";
exit 0
