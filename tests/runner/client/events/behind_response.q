/ Serves a message that arrived behind a response.
neg[h](`raw;@[-8!1;1;:;0x02],-8!"0N!2;hclose h";1000);0N!h[];
