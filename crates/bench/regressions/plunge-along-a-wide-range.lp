\ no result after 50000 nodes
\ Set Threads=1
\ Set Presolve=0
\ Set Heuristics=0
\orbitope row obj ""
Minimize
 obj: + 0 x0 + 6 x3 + 9 x4
Subject To
 c0: + 5 x0 + x3 - 5 x4 = -541983842
Bounds
 -100000000 <= x0 <= 0
 0 <= x4 <= 100000000
Generals
 x0 x3 x4
End
