\ no result after 0 nodes
\ Set Threads=1
\ Set Presolve=0
\ Set Heuristics=0
\orbitope row obj ""
Minimize
 obj: + 5 x0 + 3 x1 + 14 x2
Subject To
 c1: - 3 x1 - 5 x2 = 62719645113
 c2: - 6 x0 - x2 = 44000000006
Bounds
 -10000000000 <= x0 <= 0
 -10000000000 <= x1 <= 0
 -10000000000 <= x2 <= 0
Generals
 x0 x1 x2
End
