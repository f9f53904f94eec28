/ 2,000 x 30 x 2 groups of two rows each, of which the second fills a window.
t:([]sym:240000#`$string til 2000;id:240000#til 2000;date:2024.01.01+raze 8000#'til 30;
  side:240000#raze 2000#'0 1i;a:240000?1f;y:0f)
