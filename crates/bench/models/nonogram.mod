# The nonogram of an n x n picture of noise: find a picture with the same runs in every line.

param n integer, >= 1;
set N := 1..n;
set LINES := {{"row", "column"}, N};

param noise{r in N, c in N} :=
    (((n * r + c + 77) ^ 3 mod 10007) ^ 2 + 31 * c) mod 9973 mod 2;
param dark{(a, l) in LINES, p in 0..n + 1} :=
    if p < 1 or p > n then 0 else if a = "row" then noise[l, p] else noise[p, l];

# The number of runs that begin at or before a position, and each run's length and start positions.
param begun{(a, l) in LINES, p in 0..n} :=
    if p = 0 then 0 else begun[a, l, p - 1] + dark[a, l, p] * (1 - dark[a, l, p - 1]);
set RUNS := {(a, l) in LINES, k in 1..begun[a, l, n]};
param size{(a, l, k) in RUNS} := sum{p in N: begun[a, l, p] = k} dark[a, l, p];
set POSITIONS{(a, l, k) in RUNS} :=
    1 + sum{j in 1..k - 1} (size[a, l, j] + 1) .. n + 2 - sum{j in k..begun[a, l, n]} (size[a, l, j] + 1);

var filled{N, N} binary;
var starts{(a, l, k) in RUNS, POSITIONS[a, l, k]} binary;

subject to placed{(a, l, k) in RUNS}: sum{p in POSITIONS[a, l, k]} starts[a, l, k, p] = 1;
subject to ordered{(a, l, k) in RUNS, p in POSITIONS[a, l, k]: k < begun[a, l, n]}:
    starts[a, l, k, p] <= sum{q in POSITIONS[a, l, k + 1]: q > p + size[a, l, k]} starts[a, l, k + 1, q];
subject to painted{(a, l) in LINES, p in N}:
    sum{k in 1..begun[a, l, n], q in POSITIONS[a, l, k]: q <= p and p < q + size[a, l, k]} starts[a, l, k, q]
    = if a = "row" then filled[l, p] else filled[p, l];

end;
