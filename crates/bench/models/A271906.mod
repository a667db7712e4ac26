# OEIS A271906: the most points of an n x n grid with no three at the corners of a right isosceles
# triangle of any tilt.

param n integer, >= 1;
set POINTS := 1..n cross 1..n;

var chosen{POINTS} binary;

maximize points: sum{(x, y) in POINTS} chosen[x, y];

# The right angle is at (x, y). The second leg is the first, turned by 90 degrees.
subject to no_triangle{(x, y) in POINTS, (u, v) in POINTS:
        (u <> x or v <> y) and (x - (v - y), y + (u - x)) in POINTS}:
    chosen[x, y] + chosen[u, v] + chosen[x - (v - y), y + (u - x)] <= 2;

end;
