\ Optimal with objective 12 and bound 12; exactly, 13 is reached
\ Set Threads=1
\ Set Heuristics=0
\orbitope row obj ""
Maximize
 obj: + 6 x0 + 13 x3
Subject To
 c0: - 900000000001 x3 - 664062637234 x0 >= -1521015296553
Bounds
 0 <= x0 <= 2
Binaries
 x3
Generals
 x0
End
