# OEIS A319158: the fewest points of a triangular grid of n rows that include a corner of every
# upward equilateral triangle whose sides follow the grid.

param n integer, >= 1;
set POINTS := {row in 1..n, column in 1..row};

var chosen{POINTS} binary;

minimize points: sum{(row, column) in POINTS} chosen[row, column];

subject to triangle{(row, column) in POINTS, side in 1..n - row}:
    chosen[row, column] + chosen[row + side, column] + chosen[row + side, column + side] >= 1;

end;
