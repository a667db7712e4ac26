\ no result after 50000 nodes
\ Set Threads=1
\ Set Seed=3
\orbitope constant constant
\orbitope row obj ""
Maximize
 obj: - 8 x0 + 3 x3 + 4 x4 + 52 constant
Subject To
 c0: + 8 x0 - 3 x3 - 4 x4 <= 19
 c1: + 8 x0 - 4 x4 - 3 x3 >= 13
Bounds
 x4 free
 constant = 1
Generals
 x0 x3 x4
End
