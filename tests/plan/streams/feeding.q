/ Feeds `rows` to a plan, and compares its scores with `expected`.
/ Scores the rows in these pieces, and prepares after those that are flagged.
fed:{[plan;pieces;flags]
  .kiln.forget plan;
  feed:{[plan;rows;flag] scores:.kiln.score[plan;rows]; if[flag;.kiln.prepare plan]; scores};
  raze feed[plan]'[pieces;flags]}
/ Scores row by row, and half way goes on with the plan that `change` gives.
resumed:{[plan;change]
  halves:(0,window+3)_rows;
  scores:fed[plan;enlist each halves 0;count[halves 0]?0b];
  scores,.kiln.score[change plan]each halves 1}
right:{[scores] close[1e-4;(window-1)_scores;expected]and all null flat(window-1)#scores}
