# OEIS A075458: the fewest queens that occupy or attack every square of an n x n board.

param n integer, >= 1;
set SQUARES := {1..n, 1..n};

var queen{SQUARES} binary;

minimize queens: sum{(x, y) in SQUARES} queen[x, y];

subject to dominated{(x, y) in SQUARES}:
    sum{(i, j) in SQUARES: i = x or j = y or abs(i - x) = abs(j - y)} queen[i, j] >= 1;

end;
