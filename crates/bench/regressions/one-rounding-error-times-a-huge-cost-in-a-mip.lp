\ Optimal with objective -0.0000027755575615628914 and bound -0.0000027755575615628914; exactly, 0 is reached
\ Set Threads=1
\ Set Relaxation=3725365514
\orbitope row obj ""
Maximize
 obj: + 0 x8 + 0 x18 + 0 x23 + 0 x24 + 0 x28 + 0 x34 + 0 x40 + 0 x41 + 100000000000 x42
 + 0.000076 x43 + 0 x44 + 0 x45 + 0 x46 + 0 x47 + 0 x48 + 100000000000 x49 + 0 x52
Subject To
 c3: + x18 + x28 <= -0.2
 c4: - x23 >= 0.3
 c5: - x48 - x47 - x49 >= 0.2
 c6: - x48 - x34 - x8 - x41 <= 0.3
 c8: + x23 + x18 + x43 >= -0.5
 c9: + x28 + x47 >= -0.2
 c10: + x8 <= -0.1
 c11: + x34 <= -0.1
 c12: - x41 - x43 - x42 >= 0.1
Bounds
 -inf <= x8 <= 0
 -inf <= x18 <= 0
 -inf <= x23 <= 0
 -inf <= x24 <= 0
 -inf <= x28 <= 0
 -inf <= x34 <= 0
 -inf <= x40 <= 0
 -inf <= x41 <= 0
 -inf <= x42 <= 0
 -inf <= x43 <= 0
 -inf <= x44 <= 0
 -inf <= x45 <= 0
 -inf <= x46 <= 0
 -inf <= x47 <= 0
 -inf <= x48 <= 0
 -inf <= x49 <= 0
Binaries
 x52
End
