/ Trains models on the examples' data, and prints a line for each with its results in each arithmetic.
\l kiln.q
.kiln.seed 1
data:{[name] ` sv first[` vs hsym .z.f],`..`examples`data,name}

fitted:{[layers;loss;table;options]
  net:.kiln.module .kiln.seq`sequential,layers;
  m:.kiln.model(net;.kiln.loss loss;.kiln.opt(`adamw;net;.003));
  .kiln.fit[m;table;options,enlist[`quiet]!enlist 1b];
  m}

/ `measure` takes the held-out scores, and `numbers` makes one list of them.
report:{[title;name;measure;numbers;m;options;table]
  scores:{[m;options;table;kind] .kiln.score[.kiln.compile[m;options,enlist[`arithmetic]!enlist kind];table]
    }[m;options;table]each`float`bfloat16`int8;
  figures:.Q.f[3]each measure each scores;
  outputs:numbers each scores;
  changes:.Q.f[3]each{[exact;narrow] max[abs exact-narrow]%dev exact}[outputs 0]each 1_outputs;
  -1"|"sv(title;name;figures 0;figures 1;changes 0;figures 2;changes 1);}

columns:(65#"J";",")0:data`digits.csv
digits:([]pixels:"e"$flip[64#columns]%16;digit:last columns)
heldout:select from digits where 0=i mod 5
accuracy:{[shares] avg heldout[`digit]={x?max x}each flip value flip shares}
classifier:{[title;layers]
  options:`y`epochs`encode!(`digit;15;enlist[`pixels]!enlist`raw);
  m:fitted[layers;`ce;select from digits where 0<i mod 5;options];
  report[title;"Accuracy";accuracy;{raze value flip x};m;enlist[`probabilities]!enlist 1b;heldout]}
classifier["Digits, MLP 64-256-256-10";((`linear;64;256);`relu;(`linear;256;256);`relu;(`linear;256;10))];
classifier["Digits, convnet 1-16-32";((`reshape;-1 1 8 8);(`conv2d;1;16;3);`relu;(`conv2d;16;32;3);`relu;`flatten;(`linear;0N;10))];

weather:update rise:next[next temp]-temp by station from("PSFFFF";enlist",")0:data`weather.csv
late:select from weather where time>=2013.11.01
forecaster:{[title;layers]
  options:`x`y`by`time`window`nulls`epochs`encode!
    (-1_cols weather;`rise;`station;`time;8;`fill;6;enlist[`time]!enlist`timeofday);
  m:fitted[layers;`mse;select from weather where time<2013.11.01;options];
  report[title;"Mean absolute error, °C";{avg abs x-late`rise};::;m;()!();late]}
forecaster["Weather, MLP over a window of 8";(`flatten;(`linear;0N;64);`relu;(`linear;64;1))];
forecaster["Weather, LSTM 2 x 32";((`lstm;0N;32;2;1b;1b);`laststep;(`linear;32;1))];
exit 0
