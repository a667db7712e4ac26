\ Optimal with objective 0 and bound 0; exactly, -0.00003 is reached
\ Set Threads=1
\orbitope row obj ""
Minimize
 obj: + 0 x1 + 0 x2 + 0 x5 - 0.00003 x7
Subject To
 c1: + 20 x7 - 1100 x1 - 170 x2 <= 80
 c2: - 0.1 x1 + 0.11 x5 = 0.11
Bounds
 x1 free
Binaries
 x2 x5 x7
SOS
 s0: S1:: x7:2 x1:4
End
