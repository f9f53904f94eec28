/ Forecasts the temperature at New York's airports six hours ahead, from the past day's weather.
/ Run it with: kiln examples/forecast.q [file.csv]
system"l ",1_string` sv first[` vs hsym .z.f],`weather.q
m:forecaster(`flatten;(`linear;0N;64);`relu;(`linear;64;1))

/ Score November and December, beside the forecast that the temperature stays at its last value.
scored:withRise update forecast:.kiln.predict[m;weather] from weather
-1"\nMean absolute error on held-out dates, in degrees Celsius:";
show select network:avg abs rise-forecast,lastvalue:avg abs rise by station from scored
  where time>=2013.11.01,not null rise-forecast
exit 0
