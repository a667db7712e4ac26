# OEIS A227308: the most points of a triangular grid of n rows with no three at the corners of an
# equilateral triangle whose sides follow the grid.

param n integer, >= 1;
set POINTS := {row in 1..n, column in 1..row};

var chosen{POINTS} binary;

maximize points: sum{(row, column) in POINTS} chosen[row, column];

subject to pointing_up{(row, column) in POINTS, side in 1..n - row}:
    chosen[row, column] + chosen[row + side, column] + chosen[row + side, column + side] <= 2;

subject to pointing_down{(row, column) in POINTS, side in 1..min(n - row, row - column)}:
    chosen[row, column] + chosen[row, column + side] + chosen[row + side, column + side] <= 2;

end;
