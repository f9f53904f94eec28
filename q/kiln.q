/ Kiln: deep learning inside q. Loading this file defines the .kiln namespace.
/ Handles made by these functions are released when q drops them.

{[]
  / A process has one libstdc++. If q has loaded the system's already, it may be too old for libtorch.
  / The loader names the file that needs a newer one, and ldd finds the one that this file came with.
  explain:{[error]
    if[not any error like/:("*GLIBCXX_*";"*CXXABI_*");'error];
    needs:-1_last"(required by "vs error;
    '"kiln: q has loaded an older libstdc++ than Kiln needs. Load kiln.q first, or start q with ",
      "LD_PRELOAD=$(ldd '",needs,"' | grep -o '/.*libstdc++[^ ]*')"};
  functions:@[{[name] (name 2:(`api;1))[]};`kiln;explain];
  (` sv'`.kiln,'key functions)set'value functions;}[];
