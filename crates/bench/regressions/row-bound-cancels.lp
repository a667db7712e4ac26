\ Infeasible with objective -inf and bound -inf; exactly, -0 is reached
\ Set Threads=1
\orbitope row obj ""
Maximize
 obj: + 0 x0 + 0 x1 + 0 x4 + 0 x5
Subject To
 c0: - 0.006 x0 <= -0.006
 c2: + 0.009 x4 + 0.7 x5 = 2.1
 c3: + 0.8 x5 >= 2.396
 c6: + 600000 x4 - 0.07 x1 - 40000 x0 = -40000.21
Bounds
 0 <= x0 <= 1
 0 <= x1 <= 10
 0 <= x5 <= 10000
Generals
 x1 x5
End
