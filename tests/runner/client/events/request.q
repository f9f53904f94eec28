/ Answers a synchronous message.
neg[h]each((`ask;"6*7");(`push;"0N!first h`answers;hclose h"));
