/ Calls every function with odd values. It must survive, say something a user can read, and leak
/ neither K objects nor handles.
\l helpers/library.q
\l helpers/odd_values.q
.odd.enterScratch[]

/ Makes each call in turn, and gives the complaints about them.
attempts:{[name;arguments]
  call:$[name=`use;{use . $[(0h=type x)&1<count x;2#x;(x;x)]};get name];
  complaints:(); live:count obj[];
  do[count arguments;
    .odd.trace[name;argument:first arguments]; arguments:1_arguments;
    message:@[{x y;""}call;argument;::];
    before:live; live:count obj[];
    if[count message;
      if[before<>live;complaints,:enlist"a failure changed the handles: ",message];
      if[not .odd.isReadable[name;message];complaints,:enlist message]]];
  complaints}

/ Most lists start with a handle, as most functions want.
randomList:{[handles;ignored]
  pick:{[handles;chance] {x rand count x}$[chance>rand 1f;handles;.odd.data]};
  pick[handles]each(1+rand 5)#.7 .3 .2 .2 .2}

sweep:{[name]
  handles:.odd.handles[];
  complaints:attempts[name;(randomList[handles]each til 120),handles,.odd.data];
  free[]; .odd.resetSettings[];
  distinct complaints}

/ The first count only makes room for the second, which is itself an object.
leaked:{[name]
  before:.runner.objects[]; before:.runner.objects[];
  {[complaints] if[count complaints;'"; "sv complaints]}sweep name;
  .runner.objects[]-before}
{[name] .check.match["leaked`",string name;0]}each .test.names;
.odd.leaveScratch[]
.check.done[]
