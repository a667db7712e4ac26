# Sudoku: fill the grid so that each row, column and box holds each digit once.
#
#     orbitope solve examples/sudoku.mod --draw sudoku.svg
#
# With --all, it also shows that the clues allow only one solution.

set NINE := 1..9;

param clue{NINE, NINE} integer, >= 0, <= 9, default 0;

var holds{row in NINE, column in NINE, digit in NINE} binary;

subject to given{row in NINE, column in NINE: clue[row, column] > 0}:
    holds[row, column, clue[row, column]] = 1;

subject to one_digit{row in NINE, column in NINE}: sum{digit in NINE} holds[row, column, digit] = 1;

subject to in_row{row in NINE, digit in NINE}: sum{column in NINE} holds[row, column, digit] = 1;

subject to in_column{column in NINE, digit in NINE}: sum{row in NINE} holds[row, column, digit] = 1;

subject to in_box{top in {1, 4, 7}, left in {1, 4, 7}, digit in NINE}:
    sum{row in top..top + 2, column in left..left + 2} holds[row, column, digit] = 1;

data;

param clue :    1 2 3   4 5 6   7 8 9 :=
           1    2 5 .   3 . .   8 . .
           2    . . .   . . 8   . 4 .
           3    9 . .   . . 4   1 . .
           4    6 . 5   . . .   . 9 7
           5    . . .   . 9 .   . . .
           6    7 2 .   . . .   6 . 8
           7    . . 8   5 . .   . . 3
           8    . 3 .   2 . .   . . .
           9    . . 2   . . 3   . 6 4;

end;
