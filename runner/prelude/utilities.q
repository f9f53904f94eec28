/ The part of .Q that the runner has. Any other name in .Q, .z, .h or .j signals nyi.

.Q.a:"abcdefghijklmnopqrstuvwxyz"
.Q.A:upper .Q.a
.Q.n:"0123456789"
.Q.nA:.Q.n,.Q.A
.Q.an:.Q.a,.Q.A,"_",.Q.n
.Q.b6:.Q.A,.Q.a,.Q.n,"+/"
.Q.t:" bg xhijefcspmdznuvts"
.Q.s1:-3!
.Q.dd:{` sv x,`$string y}
.Q.qt:{(98h=type x)|.runner.isKeyed x}
.Q.fu:{[f;x] $[0h>type x;f x;f[unique](unique:distinct x)?x]}
.Q.addmonths:{[date;n] (date-"d"$month)+"d"$n+month:"m"$date}

/ Memory goes back to the system as soon as it is freed, so there is never any to collect.
.Q.gc:{0}

/ The letter of a list's type; in upper case for an atom, or a list of vectors of one type.
.Q.ty:{
  types:$[type[x]in 0 77h;distinct type each x;()];
  $[0h>type x;upper .Q.t neg type x;
    1<>count types;.Q.t type[x]mod 77;
    upper .Q.t first types]}

/ Unlike -27!, this rounds a decimal half upwards even where the float lies just below it.
.Q.f:{[decimals;x]
  scale:prd decimals#10f;
  text:-27!("i"$decimals;$[1e15>abs x*scale;$[x<0;-1f;1f]*("j"$abs x*scale)%scale;"f"$x]);
  $[(0=decimals)&0w>abs x:0w^"f"$x;text,".";text]}
.Q.fmt:{[width;decimals;x]
  text:.Q.f[decimals;x];
  $[width<count text;width#"*";neg[width]$text]}

/ A word is an option if it starts with a minus sign and is not a negative number.
.Q.opt:{[words]
  starts:where{(1<count x)&("-"=first x)&not x[1]in .Q.n,"."}each words:(),/:words;
  $[count starts;(`$1_'words starts)!1_'starts _ words;(`symbol$())!()]}

/ Options, read with the types of their defaults.
.Q.def:{[defaults;options]
  read:{[default;words]
    $[10h=type default;first words;
      0h>type default;type[default]$first words;
      0h=type default;words;
      neg[type default]$words]};
  known:key[options]inter key defaults;
  defaults,options,known!read'[defaults known;options known]}
