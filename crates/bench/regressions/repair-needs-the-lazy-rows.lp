\ Numeric with objective 12 and bound 11.999998999999999; exactly, 12 is reached
\ Set Threads=1
\ Set LazyConstraints=1
\ Set Cuts=0
\ Set Heuristics=0
\orbitope row obj ""
Minimize
 obj: + 2 x0 + 0 x4 + 0 x6 + 0 x7 + 5 x8 + 0 x9 + 0 x10 + 5 x11 + 0 x12 + 0 x13 + 0 x14
 + 0 x15 + 2 x16 + 0 x17 + 0 x18 + 0 x19 + 0 x20 + 2 x21 + 5 x22 + 0 x23
Subject To
 lazy_c0: - x10 <= -1
 c1: + x15 + x9 + x20 = 1
 c2: + x7 + x13 + x4 >= 1
 lazy_c3: + x14 + x23 + x17 >= 1
 c4: - x12 - x18 <= -1
 c5: + 2 x13 + 7 x20 - x16 + 2 x18 - 12 x11 + 4 x23 + 2 x6 <= 0
 lazy_c6: + 4 x14 + 2 x4 - x21 - 12 x22 + 2 x19 + 2 x12 + 7 x9 <= 0
 lazy_c7: - x0 + 2 x7 + 4 x17 + 7 x15 + 7 x10 - 12 x8 <= 0
 lazy_c8: + x6 + x19 >= 1
Bounds
 0 <= x0 <= 3.5
 0 <= x16 <= 3.5
 0 <= x21 <= 3.5
Binaries
 x4 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x17 x18 x19 x20 x22 x23
End
