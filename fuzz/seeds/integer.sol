s mip 1 2 o 1
i 1 1
j 1 1
j 2 0
e o f
