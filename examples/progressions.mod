# Choose as many of the numbers 1 to n as possible with no three evenly spaced.
#
#     orbitope solve examples/progressions.mod --draw progressions.svg
#     orbitope sweep examples/progressions.mod -D n=1..60 --b-file b003002.txt
#
# The answers are OEIS A003002. For n = 60 it is 19.

param n integer, >= 1, default 60;

var chosen{1..n} binary;

maximize numbers: sum{k in 1..n} chosen[k];

subject to no_progression{first in 1..n, step in 1..(n - first) div 2}:
    chosen[first] + chosen[first + step] + chosen[first + 2 * step] <= 2;

end;
