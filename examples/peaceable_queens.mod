# Peaceable queens: place two armies of queens, as large as possible and equal in size, on an n by n
# chessboard so that no queen attacks one of the other colour.
#
#     orbitope solve examples/peaceable_queens.mod --draw peaceable_queens.svg \
#         --draw-variable white_queens --draw-variable black_queens
#
# For n = 3 to 8 each army has 1, 2, 4, 5, 7 and 9 queens (OEIS A250000).

param n integer, >= 1, default 6;

set SQUARES := 1..n cross 1..n;
set DIRECTIONS := {(0, 1), (1, 0), (1, 1), (1, -1)};

# The squares of one row, column or diagonal have the same a * row + b * column.
set LINES := setof{(a, b) in DIRECTIONS, (row, column) in SQUARES} (a, b, a * row + b * column);

var white_queens{SQUARES} binary;
var black_queens{SQUARES} binary;
var is_white{LINES} binary;

maximize army: sum{(row, column) in SQUARES} white_queens[row, column];

subject to equal_armies:
    sum{(row, column) in SQUARES} (white_queens[row, column] - black_queens[row, column]) = 0;

subject to white_lines{(row, column) in SQUARES, (a, b) in DIRECTIONS}:
    white_queens[row, column] <= is_white[a, b, a * row + b * column];

subject to black_lines{(row, column) in SQUARES, (a, b) in DIRECTIONS}:
    black_queens[row, column] <= 1 - is_white[a, b, a * row + b * column];

end;
