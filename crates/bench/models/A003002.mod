# OEIS A003002: the most numbers from 1 to n with no three in arithmetic progression.

param n integer, >= 1;

var chosen{1..n} binary;

maximize numbers: sum{i in 1..n} chosen[i];

subject to no_progression{first in 1..n, step in 1..(n - first) div 2}:
    chosen[first] + chosen[first + step] + chosen[first + 2 * step] <= 2;

end;
