# Objective value = 1
x 1
y 0
