# A 36 x 36 sudoku in which about n per cent of the cells are given.

param n integer, >= 0, <= 100;
set N := 0..35;

# The givens are cells of a regular grid, picked by a hash.
param solved{r in N, c in N} := (6 * r + r div 6 + c) mod 36;
param hash{r in N, c in N} := (((36 * r + c + 77) ^ 3 mod 10007) ^ 2 + 31 * c) mod 9973 mod 100;

var holds{N, N, N} binary;

subject to given{r in N, c in N: hash[r, c] < n}: holds[r, c, solved[r, c]] = 1;
subject to cell{r in N, c in N}: sum{d in N} holds[r, c, d] = 1;
subject to row{r in N, d in N}: sum{c in N} holds[r, c, d] = 1;
subject to column{c in N, d in N}: sum{r in N} holds[r, c, d] = 1;
subject to box{b in N, d in N}:
    sum{k in N} holds[6 * (b div 6) + k div 6, 6 * (b mod 6) + k mod 6, d] = 1;

end;
