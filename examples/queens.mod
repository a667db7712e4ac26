# Eight queens: place n queens on an n by n chessboard so that no two attack each other.
#
#     orbitope solve examples/queens.mod --up-to-symmetry --draw queens.svg
#
# For n = 8 there are 92 solutions, and 12 up to symmetry.

param n integer, >= 1, default 8;

set LINES := 1..n;

var queen{LINES, LINES} binary;

subject to one_in_row{row in LINES}: sum{column in LINES} queen[row, column] = 1;

subject to one_in_column{column in LINES}: sum{row in LINES} queen[row, column] = 1;

subject to falling_diagonal{shift in 2 - n..n - 2}:
    sum{row in LINES: row + shift in LINES} queen[row, row + shift] <= 1;

subject to rising_diagonal{total in 3..2 * n - 1}:
    sum{row in LINES: total - row in LINES} queen[row, total - row] <= 1;

end;
