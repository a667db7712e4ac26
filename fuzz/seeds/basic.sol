c basic
s bas 1 2 f f 1
i 1 l 1 1
j 1 b 1 0
j 2 l 0 1
e o f
