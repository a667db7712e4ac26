# Knights' domination: place as few knights as possible on an n by n chessboard so that every
# square is occupied or attacked.
#
#     orbitope solve examples/knights.mod --draw knights.svg
#
# For n = 8 it takes 12.

param n integer, >= 1, default 8;

set SQUARES := 1..n cross 1..n;
set LEAPS := {down in -2..2, across in -2..2: abs(down * across) = 2};

var knight{SQUARES} binary;

minimize knights: sum{(row, column) in SQUARES} knight[row, column];

subject to guarded{(row, column) in SQUARES}:
    knight[row, column]
    + sum{(down, across) in LEAPS: (row + down, column + across) in SQUARES}
        knight[row + down, column + across] >= 1;

end;
