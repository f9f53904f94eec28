/ Sends a long queue while the peer floods.
n:0;add:{n+:count x}
neg[h](`flood;30;(`add;1000000#0x01));do[30;neg[h](`push;(`add;1000000#0x01))]
neg[h](`push;"0N!n;exit 0")
