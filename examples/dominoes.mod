# Domino tilings: pair off the squares of an n by n board so that each pair are neighbours.
#
#     orbitope solve examples/dominoes.mod --up-to-symmetry --draw dominoes.svg
#
# For n = 4 there are 36 tilings, and 9 up to symmetry. For odd n there are none.

param n integer, >= 2, default 4;

set SQUARES := 1..n cross 1..n;
set PAIRS := {(r1, c1) in SQUARES, (r2, c2) in {(r1, c1 + 1), (r1 + 1, c1)} inter SQUARES};

var domino{PAIRS} binary;

subject to covered_once{(row, column) in SQUARES}:
    sum{(row, column, r2, c2) in PAIRS} domino[row, column, r2, c2]
    + sum{(r1, c1, row, column) in PAIRS} domino[r1, c1, row, column] = 1;

end;
