\ Optimal with objective 0 and bound 0; exactly, 0.021 is reached
\ Set Threads=1
\ Set Presolve=0
\orbitope row obj ""
Maximize
 obj: + 0.003 x0 - 300000 x1 + 0 x2 + 5000 x4
Subject To
 c3: - 6 x2 <= 12.6
 c7: + 0.03 x2 + 800000 x0 <= 5599999.97
Bounds
 0 <= x0 <= 10
 -inf <= x2 <= 0
 -10000 <= x4 <= 0
Binaries
 x1
Generals
 x0 x2 x4
End
