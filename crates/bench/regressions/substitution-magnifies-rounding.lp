\ Infeasible with objective inf and bound inf; exactly, 0 is reached
\ Set Threads=1
\orbitope row obj ""
Minimize
 obj: + 0 x0 + 0 x1 + 0 x2 + 0 x3 + 0 x4 + 0 x5
Subject To
 c0: + 0.001 x4 - 0.6 x2 <= -0.598
 c1: - 50000 x5 - 0.6 x1 = -100007.8
 c2: + 70 x3 - 0.05 x0 <= 209.95
 c3: - 0.07 x2 = -0.07
 c4: - 2 x3 - 60 x0 + 0.8 x5 = -64.4
 c5: - 40000 x4 + 0.04 x5 - 0.4 x2 - 4 x3 = -80012.32
Bounds
 0 <= x1 <= 10000
 0 <= x3 <= 10
 0 <= x4 <= 10
Generals
 x3
End
