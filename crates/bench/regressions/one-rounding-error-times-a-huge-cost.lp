\ Optimal with objective -0.000017175557561562892 and bound -0.000017175557561562892; exactly, -0.000014400000000000001 is reached
\ Set Threads=1
\ Set Relaxation=3725365514
\orbitope row obj ""
Maximize
 obj: + 0 x2 + 0 x24 + 0 x25 + 0 x38 + 0 x46 + 0.000072 x47 + 100000000000 x49
Subject To
 c0: - x25 - x24 - x38 <= 0.2
 c3: + x46 <= -0.2
 c5: - x25 - x47 - x49 >= 0.2
 c6: - x2 - x46 <= 0.3
 c7: + x24 + x2 <= -0.2
 c9: + x47 >= -0.2
 c11: + x38 <= -0.1
Bounds
 -inf <= x2 <= 0
 -inf <= x24 <= 0
 -inf <= x25 <= 0
 -inf <= x38 <= 0
 -inf <= x46 <= 0
 -inf <= x47 <= 0
 -inf <= x49 <= 0
End
