\ Infeasible with objective -inf and bound -inf; exactly, -0 is reached
\ Set Threads=1
\orbitope row obj ""
Maximize
 obj: + 0 x0 + 0 x1 + 0 x2
Subject To
 c0: - x1 + 0.07 x2 + 500 x0 >= 5000
 c1: - 500 x1 + 900 x2 + 0.9 x0 <= 9
Bounds
 0 <= x0 <= 10
 -inf <= x1 <= 0
 0 <= x2 <= 1
Generals
 x1
End
