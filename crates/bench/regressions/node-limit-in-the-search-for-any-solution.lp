\ no result after 0 nodes
\ Set Threads=1
\ Set Method=1
\ Set Cuts=0
\ Set Heuristics=1
\ Set Symmetry=0
\ Set Seed=3
\orbitope row obj ""
Minimize
 obj: + 0 x1 + 7 x2 + 7 x3 + 5 x4
Subject To
 c0: + x1 - 2 x2 + x3 - 4 x4 = 48148545
 c1: + x1 - 3 x3 - 4 x2 - 4 x4 = 57400712
Bounds
 -inf <= x1 <= 0
 -inf <= x2 <= 0
 -10000000 <= x3 <= 0
 -inf <= x4 <= 0
Generals
 x1 x2 x3 x4
End
