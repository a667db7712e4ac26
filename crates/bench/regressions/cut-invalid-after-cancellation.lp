\ Infeasible with objective -inf and bound -inf; exactly, 18000 is reached
\ Set Threads=1
\ Set Heuristics=0
\ Set ClauseLearning=0
\orbitope row obj ""
Maximize
 obj: + 0 x1 + 0 x2 + 0 x3 + 6000 x4
Subject To
 c0: + 4000 x1 + 200 x3 + 0.09 x2 - 500 x4 = 6699.82
 c2: - 0.008 x1 - 0.4 x2 <= 3000.784
Bounds
 -inf <= x2 <= 0
 0 <= x4 <= 10
Binaries
 x3
Generals
 x1 x2 x4
End
