\ Optimal with objective 0.9199999999492747 and bound 0.9199999999492747; exactly, 0.7600000000159417 is reached
\ Set Threads=1
\orbitope row obj ""
Maximize
 obj: + 0 x0 + 0.4 x1 - 2 x2 + 0 x3 + 0 x5
Subject To
 c1: + 6000 x1 + 0.007 x2 - 600 x3 >= -22200.007
 c2: + 500 x3 + 50000 x0 <= -46500
 c4: - 0.01 x5 - 60000 x3 + 600000 x1 <= -2219999.97
 c5: - 0.004 x3 - 800000 x5 + 200000 x0 >= 2200086.972
Bounds
 -10000 <= x0 <= 0
 -inf <= x1 <= 0
 -10000 <= x2 <= 0
 0 <= x3 <= 10
 -10000 <= x5 <= 0
Generals
 x2 x3
End
