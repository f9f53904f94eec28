/ Moves each tensor, module and loss that a check makes to the device in KILN_DEVICE.
/ They are made on the CPU first, so a seed gives them the values that PyTorch has there.
.test.device:`$getenv`KILN_DEVICE
.test.moved:{[to;make;arguments]
  made:make arguments;
  if[mapped made;to(made;.test.device)];
  made}
{[name] name set .test.moved[to;get name]}each`tensor`module`loss;
