\ GapLimit with objective 91 and bound 181; exactly, 91 is reached
\ Set Threads=1
\ Set Edit=2704226838
\orbitope row obj ""
Maximize
 obj: + 0 x1 + 0 x2 + 91 x3 + 0 x4 + 0 x5 + 0 x6 + 0 x7
Subject To
 c1: + 0 x1 >= -1e30
Bounds
 x6 free
Binaries
 x1 x2 x3 x4 x5 x7
End
