\ no result after 50000 nodes
\ Set Threads=1
\ Set Method=2
\ Set Heuristics=0
\orbitope constant constant
\orbitope row obj ""
Maximize
 obj: + 0 x0 + 0 x1 + 0 x4 + 0 x6 - 2 constant
Subject To
 c1: - 3 x0 + 2 x1 - 4 x6 - x4 = 4
Bounds
 x0 free
 x1 free
 -inf <= x4 <= 1
 x6 >= -2
 constant = 1
Generals
 x0 x1 x6
End
