\ no result after 50000 nodes
\ Set Threads=1
\orbitope row obj ""
Minimize
 obj: + 0 x0 + 0 x1
Subject To
 c0: - x0 + 5 x1 <= -259999999988
 c1: - x0 - 7 x1 <= 579999999978
 c2: - 4 x1 - 5 x0 >= 729999999979
Bounds
 -inf <= x0 <= 0
 -100000000000 <= x1 <= 0
Generals
 x0 x1
End
