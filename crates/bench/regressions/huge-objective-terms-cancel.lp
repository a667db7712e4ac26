\ Optimal with objective -0.00001117555756156289 and bound -0.00001117555756156289; exactly, -0.0000103 is reached
\ Set Threads=1
\ Set Relaxation=3725365514
\orbitope row obj ""
Maximize
 obj: + 0.000061 x1 + 0 x2 + 0.000042 x16 + 100000000000 x20 + 0 x23 + 0 x24 + 0 x28
 + 0 x38 + 0 x42 + 0 x43 + 0 x44 + 0 x45 + 0 x46 + 0 x47 + 0 x48 + 100000000000 x49
 + 0 x52
Subject To
 c0: - x24 - x38 <= 0.2
 c3: + x46 + x28 <= -0.2
 c4: - x23 >= 0.3
 c5: - x48 - x16 - x49 - x47 >= 0.2
 c6: - x2 - x46 - x48 <= 0.3
 c7: + x24 + x2 <= -0.2
 c8: + x23 + x16 + x1 >= -0.5
 c9: + x45 + x47 + x28 >= -0.2
 c10: + x20 + x1 <= -0.1
 c11: + x38 <= -0.1
 c12: - x45 >= 0.1
Bounds
 -inf <= x1 <= 0
 -inf <= x2 <= 0
 -inf <= x16 <= 0
 -inf <= x20 <= 0
 -inf <= x23 <= 0
 -inf <= x24 <= 0
 -inf <= x28 <= 0
 -inf <= x38 <= 0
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
