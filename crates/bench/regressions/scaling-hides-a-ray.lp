\ Optimal with objective 0.006 and bound 0.006; exactly, inf is reached
\ Set Threads=1
\ Set Presolve=0
\orbitope row obj ""
Maximize
 obj: + 0 x0 + 0.003 x3 + 50000 x5
Subject To
 c0: - 60000 x0 + 0.008 x5 <= -8000
 c2: + 900000 x3 + 0.1 x0 >= 1799999.6
Bounds
 0 <= x0 <= 10000
 -10000 <= x5 <= 0
Generals
 x0 x3 x5
End
