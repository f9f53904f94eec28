/ Serves messages until the peer closes.
.z.pc:{0N!(x=h;.z.w;.z.H)}
.z.exit:{0N!x}
neg[h]each((`push;"0N!1");(`push;"1+`a");(`push;"0N!.z.w=h");`close);
