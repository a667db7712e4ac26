# Cap sets, OEIS A090245: the most points of (Z/3)^n with no three that sum to zero.

param n integer, >= 1;

# A point's coordinates are the digits of its number in base 3.
set POINTS := 0..3^n - 1;
param digit{p in POINTS, k in 0..n - 1} := (p div 3^k) mod 3;

# The point that completes the line through p and q.
param third{p in POINTS, q in POINTS: p < q} :=
    sum{k in 0..n - 1} 3^k * ((6 - digit[p, k] - digit[q, k]) mod 3);

var chosen{POINTS} binary;

maximize points: sum{p in POINTS} chosen[p];

subject to no_line{p in POINTS, q in p + 1..3^n - 1: q < third[p, q]}:
    chosen[p] + chosen[q] + chosen[third[p, q]] <= 2;

end;
