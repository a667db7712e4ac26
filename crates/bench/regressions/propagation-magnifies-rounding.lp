\ Infeasible with objective inf and bound inf; exactly, 0 is reached
\ Set Threads=1
\orbitope row obj ""
Minimize
 obj: + 0 x0 + 0 x1 + 0 x3 + 0 x4
Subject To
 c0: - 1000 x3 + 20 x1 - 0.08 x4 <= -980.08
 c1: - 0.7 x0 - 80000 x4 + 0.07 x3 <= -80000.63
 c3: + 300000 x0 - 0.9 x4 - 200 x1 <= 299799.1
Bounds
 0 <= x0 <= 10
Binaries
 x3 x4
Generals
 x1
End
