\ Optimal with objective 15008.929961887694 and bound 15008.929961887694; exactly, 15008.93 is reached
\ Set Threads=1
\orbitope row obj ""
Maximize
 obj: + 0 x0 - 0.07 x1 + 800 x2 + 0 x3 + 9 x4
Subject To
 c0: + 900 x1 - 30000 x3 + 0.003 x0 >= -29100
 c2: + 10 x2 + 0.006 x4 - 200 x3 + 700 x0 = -189.994
Bounds
 0 <= x0 <= 10000
 0 <= x1 <= 1
 0 <= x4 <= 10000
Binaries
 x2
Generals
 x3
End
