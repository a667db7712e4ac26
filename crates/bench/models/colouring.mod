# The fewest colours for a graph on n vertices in which a hash joins about half of all pairs.

param n integer, >= 1;
set VERTICES := 1..n;
set EDGES := {u in VERTICES, v in u + 1..n:
    (((n * u + v + 77) ^ 3 mod 10007) ^ 2 + 31 * v) mod 9973 mod 2 = 1};
set COLOURS := 1..n div 6 + 4;

var has{VERTICES, COLOURS} binary;
var used{COLOURS} binary;

minimize colours: sum{c in COLOURS} used[c];

subject to coloured{v in VERTICES}: sum{c in COLOURS} has[v, c] = 1;
subject to counted{v in VERTICES, c in COLOURS}: has[v, c] <= used[c];
subject to differ{(u, v) in EDGES, c in COLOURS}: has[u, c] + has[v, c] <= used[c];

end;
