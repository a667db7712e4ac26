\ Infeasible with objective inf and bound inf; exactly, 0 is reached
\ Set Threads=1
\orbitope row obj ""
Minimize
 obj: + 0 x2 + 0 x4 + 0 x5 + 0 x6
Subject To
 c4: + 18 x5 >= 17
 c7: + 13 x6 - 8 x4 = 48
 c8: - 9 x5 - 16 x4 >= 75.5
Bounds
 -2 <= x2 <= -1
 -6 <= x4 <= -1
 -4 <= x6 <= 4
Binaries
 x5
Generals
 x2 x4
SOS
 s0: S2:: x6:2 x4:3 x2:4
End
