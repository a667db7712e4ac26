\ Optimal with objective 119999999999.928 and bound 119999999999.928; exactly, -inf is reached
\ Set Threads=1
\orbitope row obj ""
Minimize
 obj: - 0.018 x11 + 10000000000 x15 + 0.016 x20
Subject To
 c0: - x15 + 4 x20 - 4 x11 = -28
 c7: + 3 x20 - 3 x11 >= -12
Bounds
 x11 >= 3
End
