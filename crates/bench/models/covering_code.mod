# Covering codes, OEIS A000983: the fewest n-bit words such that every n-bit word is within one
# flip of a chosen one.

param n integer, >= 1;
set WORDS := 0..2^n - 1;
param flipped{word in WORDS, bit in 0..n - 1} :=
    if (word div 2^bit) mod 2 = 0 then word + 2^bit else word - 2^bit;

var chosen{WORDS} binary;

minimize words: sum{word in WORDS} chosen[word];

subject to covered{word in WORDS}:
    chosen[word] + sum{bit in 0..n - 1} chosen[flipped[word, bit]] >= 1;

end;
