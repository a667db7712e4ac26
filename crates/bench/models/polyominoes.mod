# Tile a 15 x n rectangle with copies of the Y pentomino, turned and flipped at will.

param n integer, >= 1;
set CELLS := {1..15, 1..n};
set PIECE := {(0, 0), (1, 0), (2, 0), (3, 0), (1, 1)};

set POSES := 0..7;
set MIRRORED{t in POSES} := setof{(x, y) in PIECE} (x * (-1) ^ t, y * (-1) ^ (t div 2));
set SHAPE{t in POSES} := if t < 4 then MIRRORED[t] else setof{(x, y) in MIRRORED[t]} (y, x);
set PLACEMENTS := {t in POSES, (i, j) in CELLS: forall{(x, y) in SHAPE[t]} (i + x, j + y) in CELLS};

var used{PLACEMENTS} binary;

subject to covered{(i, j) in CELLS}:
    sum{t in POSES, (x, y) in SHAPE[t]: (t, i - x, j - y) in PLACEMENTS} used[t, i - x, j - y] = 1;

end;
