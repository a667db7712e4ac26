# Love Hearts: Sunday Times Teaser 2161, by Hugh Bradley and Christopher Higgens.
#
# Circles are packed into a triangle of n rows. Put red hearts in as many as possible so that no
# three hearts are the corners of an equilateral triangle, however it is tilted.
#
#     orbitope solve examples/love_hearts.mod -D n=12
#
# For n = 9 to 14 the answers are 17, 20, 22, 25, 28 and 31 (OEIS A240114).

param n integer, >= 1, default 11;

# A circle is named by its row, from the top, and its position in that row, from the left:
#
#           (1,1)
#        (2,1) (2,2)
#     (3,1) (3,2) (3,3)
set CIRCLES := {row in 1..n, place in 1..row};

var heart{CIRCLES} binary;

maximize hearts: sum{(row, place) in CIRCLES} heart[row, place];

# Turning the step (down, across) anticlockwise by 60 degrees gives (down - across, down). A circle
# and the ends of those two steps are an equilateral triangle. With down >= 1 and across <= down,
# the circle is the first corner in reading order, so each triangle is listed once.
subject to no_triangle{
    (row, place) in CIRCLES, down in 1..n - row, across in 1 - place..down:
    (row + down - across, place + down) in CIRCLES
}:
    heart[row, place]
    + heart[row + down, place + across]
    + heart[row + down - across, place + down] <= 2;

end;
