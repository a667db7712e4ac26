\ no result after 0 nodes
\ Set Threads=2
\ Set LazyConstraints=1
\ Set Symmetry=0
\ Set ClauseLearning=1
\ Set Seed=3
\orbitope constant constant
\orbitope row obj ""
Maximize
 obj: - 3 x0 + 3 x1 - x2 - 20 x3 - x4 - 15 x5 - 2 x6 + 12 x7 - 23 x8 + 27 x9 + x10
 + 34 x11 + 35 x12 - 14 x13 + 0 x14 + 0 x15 - 108 constant
Subject To
 lazy_c1: + x2 - 1000000000 x13 <= 0
 lazy_c2: - 1000000000 x5 + x15 <= 0
 c3: + 1000000000 x3 - x4 >= 0
 c4: - x1 + 1000000000 x9 <= 1000000000
 lazy_c5: - x0 - x15 = -9
 lazy_c6: - x15 - x2 + x14 - x1 - x10 = 6
 lazy_c7: + x6 + x2 + x1 + x4 = 7
 c8: - 1000000000 x8 - x10 <= 0
 c9: + 1000000000 x7 + x0 <= 1000000000
 lazy_c10: + 1000000000 x11 + x14 <= 1000000000
Bounds
 -inf <= x1 <= 0
 -inf <= x10 <= 0
 constant = 1
Binaries
 x3 x5 x7 x8 x9 x11 x12 x13
Generals
 x0 x1 x2 x4 x6 x10 x14 x15
End
