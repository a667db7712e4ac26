# Quad Spoiling: New Scientist Enigma 82, by Stephen Ainley.
#
# Matches form a triangular grid of n rows. Remove as few as possible so that no quadrilateral
# keeps its whole outline. Quadrilaterals that cross themselves do not count.
#
#     orbitope solve examples/quad_spoiling.mod -D n=7
#
# The puzzle is n = 6. For n = 4 to 9 the answers are 9, 14, 20, 27, 35 and 44.

param n integer, >= 1, default 6;

# A grid point has three coordinates: its distances, in rows, from sides 0, 1 and 2 of the grid.
# They add up to n, and each grid line holds one of them constant.
set SIDES := 0..2;
param next{s in SIDES} := (s + 1) mod 3;
param previous{s in SIDES} := (s + 2) mod 3;

# Match (s, line, k) is on the line where coordinate s equals `line`.
# Along the match, coordinate next[s] goes from k to k + 1.
set MATCHES := {s in SIDES, line in 0..n - 1, k in 0..n - line - 1};

var removed{MATCHES} binary;

minimize matches_removed: sum{(s, line, k) in MATCHES} removed[s, line, k];

# Lines have only three directions, so a quadrilateral has two parallel edges. Below, they are
# parallel to side s, and u, v and w are the coordinates s, next[s] and previous[s].

# The edges are on the lines u = u1, u = u2, v = v1 and v = v2.
subject to spoil_parallelogram{
    s in SIDES, u1 in 0..n, u2 in u1 + 1..n, v1 in 0..n - u2, v2 in v1 + 1..n - u2
}:
    sum{u in {u1, u2}, k in v1..v2 - 1} removed[s, u, k]
    + sum{v in {v1, v2}, k in n - v - u2..n - v - u1 - 1} removed[next[s], v, k] >= 1;

# The parallel edges are on u = u1 and u = u2, and the legs on one line each of constant v and w.
# The legs' lines meet where u = n - v - w. If that is from u1 to u2, the shape is a triangle or
# crosses itself.
subject to spoil_trapezium{
    s in SIDES, u1 in 0..n, u2 in u1 + 1..n, v in 0..n - u2, w in 0..n - u2:
    n - v - w < u1 or n - v - w > u2
}:
    sum{u in {u1, u2}, k in min(v, n - u - w)..max(v, n - u - w) - 1} removed[s, u, k]
    + sum{k in n - v - u2..n - v - u1 - 1} removed[next[s], v, k]
    + sum{k in u1..u2 - 1} removed[previous[s], w, k] >= 1;

end;
