\ Optimal with objective -0.0000022 and bound -0.0000022; exactly, -0.0000025 is reached
\ Set Threads=1
\orbitope upper-side c0_upper
\orbitope row obj ""
Minimize
 obj: + 1000000 x0 - 1.8e-6 x1 - 7e-7 x2 - 1.1e-6 x3 - 1.1e-6 x8 + 1000000000 x9
 + 0 x10
Subject To
 c0: - x1 + x9 + 1.5 x3 - 1.8 x10 + 1.9 x2 >= -0.95
 c0_upper: - x1 + x9 + 1.5 x3 - 1.8 x10 + 1.9 x2 <= -0.2
 c1: - 4 x0 + 1.6 x3 + 1.7 x10 + 1.4 x1 + x2 + 1.3 x8 <= 4.7
Bounds
Binaries
 x0 x1 x2 x3 x8 x10
End
