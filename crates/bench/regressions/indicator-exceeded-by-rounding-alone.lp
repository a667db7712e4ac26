\ Infeasible with objective inf and bound inf; exactly, 0 is reached
\ Set Threads=1
\orbitope row obj ""
Minimize
 obj: + 0 x0 + 0 x1 + 0 x3 + 0 x5
Subject To
 c1: x0 = 0 -> + 0.3 x3 <= -0.9
 c2: + 0.3 x0 - 0.2 x3 <= 0.65
 c4: - 3 x3 - 200 x1 - 3 x5 >= 10.5
Bounds
 x1 >= 0.015
 -3 <= x3 <= -2
 -1 <= x5 <= 0
Binaries
 x0
Generals
 x3 x5
Semi-continuous
 x1
End
