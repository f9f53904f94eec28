/ Prints the names, ranks and options that programs rely on.
\l helpers/releases/facts.q

fns:(`ktorch 2:(`fns;1))[]
functions:.kiln.help`function
fact["fns";string asc key fns]
fact[".kiln";string asc key[.kiln]except`]
fact["kexport";string asc key(`kiln 2:(`kexport;1))[]]

/ `save` may take more forms than one rank allows, so its forms are tried.
ranked:select from functions where function<>`save
{[n] fact["rank ",string n;string asc exec function from ranked where arity=n]}each asc distinct ranked`arity;
file:`$":",(scratch:first system"mktemp -d"),"/saved"
saves:{[form] $[file~value form;file~hdel file;0b]}
handle:.kiln.tensor 1 2f
forms:(".kiln.save[file;handle]";".kiln.save[file]handle";".kiln.save[;handle]file";".kiln.save .(file;handle)")
fact["save";forms where saves each forms]
system"rmdir '",scratch,"'";

/ The optional arguments of a function's forms, by position. The others have names only for the reader.
optionalIn:{[form]
  arguments:";"vs$[(first[form]in"([")&last[form]in")]";-1_1_form;form];
  numbered[arguments]where(arguments~\:"::")|any each arguments in\:"=?"}
{fact[words`function,x`function;distinct raze optionalIn each" | "vs x`forms]}each`function xasc functions;

{[topic] fact[string topic;string first value flip .kiln.help topic]}each`module`loss`optimizer`backward;
{[topic] fact[words`fns,topic;string first value flip fns[`help]topic]}each`module`loss`optimizer;

/ Those of train, fit and the other functions have names alone. Others have a position too, unless they say not.
describeOptions:{[own]
  subject:words own[0]`class`owner;
  positional:select from own where class<>`model,not summary like"*by name only";
  fact[subject;string[own`option],(own[`usage]where"="in'own`usage),numbered string positional`option];
  {[subject;row] fact[subject," ",string row`option;string row`choices]}[subject]each own;}
options:.kiln.help`option
describeOptions each options value group`class`owner#options;

pairs:{[dictionary] (raze each string key dictionary),'"=",'.Q.s1 each value dictionary}
/ The other settings describe the machine.
fact["setting";pairs`benchmark`deterministic`cudnndeterministic`stackframe`alloptions`complexfirst#.kiln.setting[]]
{[topic] fact[words`help,topic;pairs .kiln.help topic]}each`dtype`ktype`tensor;
exit 0
