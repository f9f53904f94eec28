/ Joins and leaves twice, under torchrun.
do[2;.check.match[".kiln.join[]";`rank`size`localrank!me,2,me];
  .check.match[".kiln.allgather me";0 1];.kiln.leave[]]
