\ Infeasible with objective -inf and bound -inf; exactly, -0 is reached
\ Set Threads=1
\orbitope row obj ""
Maximize
 obj: + 0 x0 + 0 x1 + 0 x2 + 0 x5
Subject To
 c0: + 70000 x0 - 5 x1 = 490000
 c1: + 0.002 x0 - 7000 x2 - 800 x5 = -21799.986
 c2: - 5 x2 = -15
Bounds
 0 <= x0 <= 10
 0 <= x2 <= 10
 0 <= x5 <= 1
Binaries
 x1
End
