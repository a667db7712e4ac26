\ Infeasible with objective inf and bound inf; exactly, 37 is reached
\ Set Threads=1
\ Set Heuristics=0
\orbitope row obj ""
Minimize
 obj: + 0 x0 + 0 x1 + 0 x2 + 13 x3 + 12 x4 + 16 x5
Subject To
 c0: - 500000000000 x1 - 800000000002 x0 - 419778468645 x2 - 333928678478 x5 - 600000000002 x4
 - 267398512906 x3 <= -3901327191393
Bounds
 0 <= x0 <= 2
 0 <= x4 <= 2
 0 <= x5 <= 2
Binaries
 x1 x2 x3
Generals
 x0 x4 x5
End
