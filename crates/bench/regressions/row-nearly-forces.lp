\ Optimal with objective -32.014005828379595 and bound -32.014005828379595; exactly, -32.013 is reached
\ Set Threads=1
\orbitope row obj ""
Maximize
 obj: + 0 x1 + 0 x2 + 0 x4 - 4 x5
Subject To
 c0: + 30000 x2 - 8 x5 + 60 x1 <= -89524.026
 c2: - 0.007 x4 <= 0.014
 c3: + 0.005 x2 - 50000 x4 + 0.08 x1 >= 100000.705
 c6: - 300 x1 + 30 x4 = -2760
Bounds
 0 <= x1 <= 10
 -10000 <= x2 <= 0
 -10000 <= x4 <= 0
 0 <= x5 <= 10
End
