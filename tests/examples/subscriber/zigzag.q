/ Stores four days of prices that zigzag.
t:update price:100f+(til count i)mod 2 by sym from`sym xasc get`:trade
`:stored set raze{[d] `date`sym xcols update date:d from t}each day+til 4;
