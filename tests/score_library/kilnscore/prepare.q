/ Leaves two plans, the first with 300 rows behind it, and what their models predict for the rest.
models:(fitted[`lstm;trade;()!()];fitted[`convolution;update px*2 from trade;()!()]);
plans:.kiln.compile[;`columns`bad!(trade;`skip)]each models;
.kiln.score[plans 0;300#trade];
.kiln.save'[`:first.plan`:second.plan;plans];
.kiln.save[`:model.safetensors;models 0];
`:rest set 300_trade; `:expected set 300_/:.kiln.predict[;trade]each models;
`:exact set .kiln.score[plans 0;300_trade];
