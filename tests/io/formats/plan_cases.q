/ The rows that the stored plans had scored, or go on to score.
ticks:{[start;n]
  k:start+til n;
  ([]time:0D09:30+0D00:00:01*k;sym:`a`b`c k mod 3;px:100+sin k;size:10*k mod 7;side:"BS"k mod 2;y:cos k)}
