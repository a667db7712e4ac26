\ Optimal with objective 0 and bound 0; exactly, 400 is reached
\ Set Threads=1
\orbitope row obj ""
Minimize
 obj: + 0 x0 + 400 x1 + 0 x2 + 0 x4 + 0 x5
Subject To
 c0: + 9000 x2 + 6 x1 >= 27006
 c1: - 2 x5 + 700 x4 - 0.003 x2 + 60000 x0 >= 120695.991
 c2: - 0.04 x4 - 0.001 x5 - 0.3 x0 >= -0.642
 c4: + 0.006 x5 + 30000 x4 >= 30000.012
Bounds
 0 <= x0 <= 10
 0 <= x1 <= 1
 0 <= x2 <= 10
 0 <= x4 <= 1
 0 <= x5 <= 10000
End
