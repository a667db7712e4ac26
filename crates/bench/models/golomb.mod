# OEIS A003022: the shortest ruler with n marks in which no two pairs are the same distance apart.

param n integer, >= 2;
set LENGTHS := 1..ceil(2 * n ^ 2 / 3);
set PAIRS := {i in 1..n, j in i + 1..n};

var mark{1..n} integer, >= 0, <= card(LENGTHS);
var spans{PAIRS, LENGTHS} binary;

minimize ruler: mark[n];

subject to origin: mark[1] = 0;
subject to one_length{(i, j) in PAIRS}: sum{d in LENGTHS} spans[i, j, d] = 1;
subject to measured{(i, j) in PAIRS}: sum{d in LENGTHS} d * spans[i, j, d] = mark[j] - mark[i];
subject to distinct{d in LENGTHS}: sum{(i, j) in PAIRS} spans[i, j, d] <= 1;

end;
