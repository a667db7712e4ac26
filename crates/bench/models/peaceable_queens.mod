# OEIS A250000: the largest equal armies of white and black queens on an n x n board, such that no
# queen attacks one of the other colour.

param n integer, >= 1;
set SQUARES := {1..n, 1..n};
set DIRECTIONS := {(1, 0), (0, 1), (1, 1), (1, -1)};
set LINES := setof{(a, b) in DIRECTIONS, (x, y) in SQUARES} (a, b, a * x + b * y);

var white{SQUARES} binary;
var black{SQUARES} binary;
var is_white{LINES} binary;

maximize army: sum{(x, y) in SQUARES} white[x, y];

subject to equal: sum{(x, y) in SQUARES} white[x, y] = sum{(x, y) in SQUARES} black[x, y];
subject to white_line{(a, b) in DIRECTIONS, (x, y) in SQUARES}:
    white[x, y] <= is_white[a, b, a * x + b * y];
subject to black_line{(a, b) in DIRECTIONS, (x, y) in SQUARES}:
    black[x, y] <= 1 - is_white[a, b, a * x + b * y];

end;
