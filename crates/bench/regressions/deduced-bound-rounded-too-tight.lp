\ Optimal with objective 0.7418272434733808 and bound 0.7418272434733808; exactly, 0 is reached
\ Set Threads=1
\orbitope row obj ""
Minimize
 obj: + 0 x0 + 0 x2 + 20 x4 + 0 x5
Subject To
 c1: - 5000 x0 - 0.001 x4 = -10000.003
 c2: + 0.07 x0 - 4 x2 >= -11.86
 c3: - 700000 x5 - 0.05 x0 - 90 x2 = -2100270.1
Bounds
 0 <= x2 <= 10000
 0 <= x4 <= 10
 0 <= x5 <= 10000
Generals
 x5
End
