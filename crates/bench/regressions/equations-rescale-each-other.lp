\ Infeasible with objective inf and bound inf; exactly, 80 is reached
\ Set Threads=1
\ Set ClauseLearning=0
\orbitope row obj ""
Minimize
 obj: + 0 x0 + 80 x1
Subject To
 c0: + 9 x1 - 40 x0 = -31
 c1: - 60 x1 + 0.4 x0 = -59.6
Bounds
Generals
 x0 x1
End
