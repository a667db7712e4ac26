# OEIS A227133: the most points of an n x n grid with no four at the corners of a square whose
# sides follow the grid.

param n integer, >= 1;

var chosen{1..n, 1..n} binary;

maximize points: sum{x in 1..n, y in 1..n} chosen[x, y];

subject to no_square{x in 1..n, y in 1..n, side in 1..n - max(x, y)}:
    chosen[x, y] + chosen[x + side, y] + chosen[x, y + side] + chosen[x + side, y + side] <= 3;

end;
