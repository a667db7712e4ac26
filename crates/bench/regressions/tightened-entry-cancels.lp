\ Optimal with objective 140 and bound 140; exactly, 210 is reached
\ Set Threads=1
\orbitope row obj ""
Maximize
 obj: + 0 x0 + 0 x4 + 0 x7 + 70 x8 + 0 x9 + 0 x10
Subject To
 c1: - 40000 x9 >= -120000.4
 c3: + 700000 x0 - 0.2 x10 - 90 x4 - 0.6 x9 <= 699728.2
 c5: - 5000 x4 + 7 x7 - 0.9 x9 >= -14995.7
 c7: - 0.009 x0 <= -0.009
 c8: - 100000 x10 - 40 x8 >= -120
Bounds
 0 <= x4 <= 10
 0 <= x7 <= 1
 0 <= x8 <= 10
 0 <= x10 <= 1
Binaries
 x0
Generals
 x8 x9
End
