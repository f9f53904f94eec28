/ Reads a CSV file that has a header. q's own 0: makes a null of whatever it cannot read, and a
/ model would then be trained on it, so this signals an error that names the line.

/ Fields in a line, where separators between quotes do not count.
.csv.width:{[separator;line] 1+sum(line=separator)>(<>\)line="\""}

/ One column, from its fields. `refuse` takes a row and a reason.
.csv.column:{[refuse;name;letter;fields]
  values:letter$fields:trim each fields;
  if[all 0=count each fields;refuse[0;string[name]," is empty here and in every row"]];
  bad:null[values]&(0<count each fields)&not(`$lower fields)in`na`nan;  / as R and pandas write nulls
  / 01/02/2013 could be in either month.
  if[letter in"DP";bad|:not fields like"[12][0-9][0-9][0-9]*"];
  wanted:$[letter in"DP";"a time that starts with its year";"a plain number or empty"];
  if[any bad;refuse[row;string[name]," must be ",wanted,", got \"",fields[row:bad?1b],"\""]];
  values}

/ .csv.read[`time`price!"PF";`:trades.csv] gives a table of those columns, found by name.
.csv.read:{[types;file]
  name:1_string file;
  if[not file~key file;'"there is no file ",name];
  lines:raze"\r"vs/:read0 file;  / read0 splits only at LF and CRLF
  if[count lines;if["\357\273\277"~3#lines 0;lines[0]:3_lines 0]];  / a byte-order mark
  numbers:1+where 0<count each lines except\:" \t,;";  / blank lines are skipped
  if[2>count lines@:numbers-1;'name," needs a header and rows"];
  refuse:{[name;numbers;row;reason]'name,", line ",string[numbers row+1],": ",reason}[name;numbers];

  separator:{[header;usual] first usual idesc sum each usual=\:header}[lines 0;",;\t"];
  widths:.csv.width[separator]each lines;
  header:`$lower trim each first each(widths[0]#"*";separator)0:1#lines;
  if[count missing:key[types]except header;
    refuse[-1;"the header must name ",", "sv string missing]];
  if[any bad:count[header]<>widths:1_widths;
    row:bad?1b;
    if[(sum"\""=lines row+1)mod 2;refuse[row;"a quoted field must end on its line"]];
    refuse[row;"expected ",string[count header]," fields, got ",string widths row]];

  fields:header!(count[header]#"*";separator)0:1_lines;
  flip key[types]!.csv.column[refuse]'[key types;value types;fields key types]}
