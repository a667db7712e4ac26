s ipt 1 2 o 1
i 1 1 1
j 1 1 0
j 2 0 1
e o f
